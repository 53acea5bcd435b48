"""Uploaded trajectories, their stories and their tables.

A file passes through `uploads`, which stores it, `analyses`, which queues its job, and `narration`,
which that job runs. `chunks` holds the file and its results, and `stories` reads them back.
`collections`, `behaviours`, `scoring` and `deletion` are the other operations.
"""
