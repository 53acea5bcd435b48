"""Measurements, each run as `python benchmarks/NAME.py`. docs/performance.md has the figures."""
