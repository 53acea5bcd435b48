"""What the pages that show a whole set have in common."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from experiment_app.lab.views.editor import BLANKS
from experiment_app.predictions.cache import failures, has_predictions
from experiment_app.predictions.galleries import gallery_cells, gallery_predictions
from models_engine.observers import installed
from models_engine.stimuli import StimulusSet

PAGE_SIZE = 60


def gallery(
    request: HttpRequest, stimuli: StimulusSet, entries: Sequence[object] = ()
) -> dict[str, Any]:
    """The context of lab/parts/gallery.html. Predictions are shown only if they are stored."""
    page = Paginator(stimuli.stimuli, PAGE_SIZE).get_page(request.GET.get("page"))
    all_cells = gallery_cells(stimuli)
    solved = has_predictions(*all_cells)
    predictions = gallery_predictions(stimuli) if solved else []
    cards = [
        {
            "stimulus": stimulus,
            "entry": entries[n] if entries else None,
            "predictions": predictions[n] if solved else [],
            "has_editor": stimulus.kind in BLANKS,
        }
        for n, stimulus in enumerate(page, page.start_index() - 1)
    ]
    named = {name for own in predictions for card in own for name in card.by_model}
    # A search names models in the factors, as in "L1 says approach". They need explaining too.
    named |= {word for each in page for level in each.factors.values() for word in level.split()}
    failed = [failure for cells in all_cells for failure in failures(cells)] if solved else []
    return {
        "page": page,
        "cards": cards,
        "kinds": {stimulus.kind for stimulus in page},
        "solved": solved,
        "observers": [model for name, model in installed().items() if name in named],
        "failures": list(dict.fromkeys(failed)),
    }
