"""Every figure and table, written once for the dashboard and for notebooks. See docs/results.md.

A figure is a function from the engine's dataclasses to a `Figure`, which holds plain Plotly JSON.
Building one needs no Plotly: only `Figure` imports it, to show or to save.
"""

from models_engine.figures.figure import Figure, Stamp

__all__ = ["Figure", "Stamp"]
