"""Long work, run by the background worker. `queue` explains how to write a kind of job."""
