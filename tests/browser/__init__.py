"""A package, so that all the tests in it can share one browser."""
