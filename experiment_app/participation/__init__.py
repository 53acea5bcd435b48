"""A participant's run, from arrival to completion or erasure."""
