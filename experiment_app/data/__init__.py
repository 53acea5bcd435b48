"""A study's answers, in and out."""
