#!/usr/bin/env python
"""The `chaselab` command, for use in a checkout."""

from experiment_app.__main__ import main

if __name__ == "__main__":
    main()
