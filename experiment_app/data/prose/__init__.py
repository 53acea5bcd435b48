"""A study in words: the methods paragraph and the preregistration draft, which share sentences."""
