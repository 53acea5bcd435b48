"""What lets a result draw itself. `models_engine.figures` draws it, and loads on first use."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from models_engine.figures import Figure


class Displayed:
    """A result with figures, which a notebook shows as a short table."""

    def figures(self, simulated: bool = False) -> dict[str, "Figure"]:
        """Its figures by name, the main one first. Each has `save(path)`, at a printed size.

        Chaselab’s own simulated answers are labelled so. `simulated` labels any others.
        """
        from models_engine.figures.notebook import figures_of

        return figures_of(self, simulated)

    def figure(self, name: str = "", view: str | None = None, simulated: bool = False) -> Any:
        """One of `figures`, by default the main one, as a `plotly.graph_objects.Figure`."""
        from models_engine.figures.figure import choose

        return choose(self.figures(simulated), name).to_plotly(view)

    def _repr_html_(self) -> str:
        from models_engine.figures.notebook import as_html

        return as_html(self)
