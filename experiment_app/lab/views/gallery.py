"""What the pages that show a whole set have in common."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from experiment_app.predictions.cache import has_predictions
from experiment_app.predictions.galleries import gallery_cells, gallery_predictions
from models_engine.planning import StimulusSet

PAGE_SIZE = 60


def gallery(
    request: HttpRequest, stimuli: StimulusSet, entries: Sequence[object] = ()
) -> dict[str, Any]:
    """The context of lab/parts/gallery.html. Predictions are shown only if they are stored."""
    page = Paginator(stimuli.stimuli, PAGE_SIZE).get_page(request.GET.get("page"))
    predictions = gallery_predictions(stimuli) if has_predictions(*gallery_cells(stimuli)) else []
    cards = [
        {
            "stimulus": stimulus,
            "entry": entries[n] if entries else None,
            "predictions": predictions[n] if predictions else [],
        }
        for n, stimulus in enumerate(page, page.start_index() - 1)
    ]
    return {"page": page, "cards": cards, "predicted": bool(predictions)}
