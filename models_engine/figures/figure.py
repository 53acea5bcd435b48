"""A finished figure, which a page draws, a notebook shows and a paper prints."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

from models_engine.errors import InputError

Spec = dict[str, Any]
"""Part of a figure in Plotly's JSON."""

COLUMN_MM = 90
COLUMN_PIXELS = 430
"""The width at which one printed column is laid out. It makes the text 7 points high."""
MM_PER_INCH = 25.4
DOTS_PER_INCH = {"svg": 96, "pdf": 96, "png": 300}
FEW_VIEWS = 6
"""With more, a page lists the views in a menu, and fetches a lazy one only when it is chosen."""


@dataclass(frozen=True)
class Stamp:
    """Whose data a figure shows. It is drawn inside the figure, so it survives saving."""

    text: str
    simulated: bool = False

    @classmethod
    def of(cls, participants: int, simulated: bool = False, source: str = "") -> "Stamp":
        noun = "participant" if participants == 1 else "participants"
        people = " ".join(filter(None, (f"{participants:,}", source, noun)))
        return cls(f"Simulated data: {people}" if simulated else people, simulated)

    @property
    def people(self) -> str:
        return "Simulated participants" if self.simulated else "People"

    @property
    def subjects(self) -> str:
        """The same in one word."""
        return "Simulated" if self.simulated else "People"


class LazyViews(Mapping[str, Spec]):
    """Views that are each made on first use, since a large set has dozens and few are looked at."""

    def __init__(self, makers: Mapping[str, Callable[[], Spec]]) -> None:
        self.makers = {name: cache(make) for name, make in makers.items()}

    def __getitem__(self, name: str) -> Spec:
        return self.makers[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self.makers)

    def __len__(self) -> int:
        return len(self.makers)


@dataclass(frozen=True, repr=False)
class Figure:
    """One figure, with one or more views to switch between.

    On a page, static/js/results/figures.js draws it, and a point whose `customdata` is a stimulus's
    id plays that stimulus.
    """

    name: str
    description: str
    views: Mapping[str, Spec]
    min_width: int = 300
    """The pixels that it needs to be read. On a narrower screen it scrolls."""
    initial_view: int = 0
    columns: int = 2
    """Its printed width, in a journal's columns."""
    note: str = ""
    """What it leaves out, if anything."""

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.description}>"

    @property
    def specs(self) -> list[Spec]:
        return list(self.views.values())

    @property
    def initial_spec(self) -> Spec:
        return self.views[list(self.views)[self.initial_view]]

    @property
    def has_many_views(self) -> bool:
        return len(self.views) > FEW_VIEWS

    @property
    def sent_specs(self) -> list[Spec | None]:
        """What a page is sent at first, with None for each view that it must ask for."""
        sends_all = not (self.has_many_views and isinstance(self.views, LazyViews))
        return [
            self.views[name] if sends_all or number == self.initial_view else None
            for number, name in enumerate(self.views)
        ]

    @property
    def height(self) -> int:
        return int(self.initial_spec["layout"]["height"])

    @property
    def saved_width(self) -> int:
        """In pixels, whatever the window's, so that the same data always give the same file."""
        return max(self.min_width, self.columns * COLUMN_PIXELS)

    @property
    def scales(self) -> dict[str, float]:
        """By file type, the factor from `saved_width` to the printed width."""
        inches = self.columns * COLUMN_MM / MM_PER_INCH
        return {kind: inches * dots / self.saved_width for kind, dots in DOTS_PER_INCH.items()}

    def to_plotly(self, view: str | None = None) -> Any:
        """A `plotly.graph_objects.Figure`, to restyle or to show."""
        from plotly import graph_objects

        if view is not None and view not in self.views:
            names = ", ".join(repr(name) for name in self.views if name) or "only one"
            raise InputError(f"The figure {self.name} has no view {view!r}; it has {names}.")
        spec = self.initial_spec if view is None else self.views[view]
        layout = spec["layout"] | {"width": self.saved_width, "template": "none"}
        return graph_objects.Figure(spec["data"], layout)

    def save(self, path: str | PathLike[str], view: str | None = None) -> None:
        """Write an SVG, PDF or PNG at its printed size, which takes Chrome; or an HTML page."""
        path = Path(path)
        kind, figure = path.suffix.lower().removeprefix("."), self.to_plotly(view)
        if kind not in (*DOTS_PER_INCH, "html"):
            raise InputError(f"{path}: a figure’s file must end in .svg, .pdf, .png or .html.")
        try:
            if kind == "html":
                figure.write_html(path)
            else:
                path.write_bytes(self._rendered(figure, kind))
        except OSError as error:
            raise InputError(f"{path} could not be written: {error.strerror}.") from None

    def _rendered(self, figure: Any, kind: str) -> bytes:
        import kaleido
        from kaleido.errors import ChromeNotFoundError

        size = {"width": figure.layout.width, "height": figure.layout.height}
        options = {"format": kind, "scale": self.scales[kind], **size}
        # By default Kaleido fetches MathJax, and would read a name with $ signs as a formula.
        page = kaleido.PageGenerator(mathjax=False)
        # It prints with margins, which would push the foot of the figure off a PDF.
        page.header += "<style>@page { margin: 0 } img { display: block }</style>"
        try:
            content = bytes(kaleido.calc_fig_sync(figure, options, kopts={"page_generator": page}))
        except ChromeNotFoundError:
            raise InputError(
                f"Saving a figure as {kind.upper()} takes Chrome or Chromium, and neither was "
                "found. Install one, run `kaleido_get_chrome`, or save the figure as .html."
            ) from None
        return _with_resolution(content) if kind == "png" else content

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.to_plotly()._repr_mimebundle_(**options)


def _with_resolution(png: bytes) -> bytes:
    """A word processor places a PNG at its printed size only if the file states its resolution."""
    from PIL import Image

    file = BytesIO()
    Image.open(BytesIO(png)).save(file, "PNG", dpi=(DOTS_PER_INCH["png"],) * 2)
    return file.getvalue()


def choose(figures: Mapping[str, Figure], name: str = "") -> Figure:
    """The figure of this name, or else the first."""
    if not figures:
        raise InputError("There is nothing to draw: no answers, paths or beliefs to show.")
    if name and name not in figures:
        raise InputError(f"There is no figure {name!r}; choose from {', '.join(figures)}.")
    return figures[name or next(iter(figures))]
