"""What a table's header says: the tools with which each format describes its columns."""
