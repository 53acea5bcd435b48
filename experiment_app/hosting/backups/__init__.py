"""Everything stored, in one file that either database can read.

The file is a zip. `manifest.json` names the migrations that had been applied, and gives each
table's columns, row count and checksum. `TABLE.jsonl` holds a JSON array for each row.
"""
