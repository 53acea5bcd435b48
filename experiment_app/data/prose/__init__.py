"""A study in words: the methods and the preregistration draft, which share sentences."""
