"""What the pages that show a whole set have in common."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from experiment_app.predictions.cache import has_paper_predictions, paper_predictions
from models_engine.planning import StimulusSet

PAGE_SIZE = 60


def gallery(
    request: HttpRequest, stimuli: StimulusSet, entries: Sequence[object] = ()
) -> dict[str, Any]:
    """The context of lab/parts/gallery.html. Predictions are shown only if they are stored."""
    page = Paginator(stimuli.stimuli, PAGE_SIZE).get_page(request.GET.get("page"))
    predictions = paper_predictions(stimuli) if has_paper_predictions(stimuli) else {}
    cards = [
        {
            "stimulus": stimulus,
            "entry": entries[n] if entries else None,
            "predictions": {model: rows[n].tolist() for model, rows in predictions.items()},
        }
        for n, stimulus in enumerate(page, page.start_index() - 1)
    ]
    return {"page": page, "cards": cards, "predicted": bool(predictions)}
