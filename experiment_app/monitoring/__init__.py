"""Watching participants arrive, deciding about them, and paying them."""
