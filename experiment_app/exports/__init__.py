"""Data on their way out: tables, and the files that hold them."""
