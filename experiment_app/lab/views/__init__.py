"""The stimulus lab's pages."""
