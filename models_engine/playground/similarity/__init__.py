"""How alike recordings are, and what a collection has in common."""
