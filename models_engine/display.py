"""What lets a stimulus or a result draw itself. `models_engine.figures` loads on first use."""

from html import escape
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from models_engine.figures import Figure


class Displayed:
    """Something with figures, which a notebook shows as a few sentences and a short table."""

    drawn_by: ClassVar[str] = "notebook"
    """The module of `models_engine.figures` whose `figures_of` and `display_of` take it."""

    def figures(self, simulated: bool = False) -> dict[str, "Figure"]:
        """Its figures by name, the main one first. Each has `save(path)`, at a printed size.

        What Chaselab itself simulated is labelled so. `simulated` labels anything else.
        """
        figures: dict[str, Figure] = self._drawing().figures_of(self, simulated)
        return figures

    def figure(self, name: str = "", view: str | None = None, simulated: bool = False) -> Any:
        """One of `figures`, by default the main one, as a `plotly.graph_objects.Figure`."""
        from models_engine.figures.figure import choose

        return choose(self.figures(simulated), name).to_plotly(view)

    def _drawing(self) -> ModuleType:
        return import_module(f"models_engine.figures.{self.drawn_by}")

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{escape(part)}</p>" if isinstance(part, str) else part._repr_html_()
            for part in self._drawing().display_of(self)
            if (part if isinstance(part, str) else part.rows)
        )


class Pictured(Displayed):
    """A notebook shows its main figure, and the table only where it has none or cannot draw it."""

    def _repr_mimebundle_(self, **options: Any) -> Any:
        main = next(iter(self.figures().values()), None)
        return {**main._repr_mimebundle_(**options), "text/plain": repr(main)} if main else {}
