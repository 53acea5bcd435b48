"""The home page: someone's studies, and what else Chaselab does."""

from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest
from experiment_app.accounts.teams import visible_to
from experiment_app.models import Study
from experiment_app.studies.built_in import BUILT_IN, ORIGINAL
from experiment_app.studies.counts import usable
from experiment_app.studies.templates import describe
from models_engine.figures.thumbnails import thumbnail
from models_engine.stimuli import Stimulus
from models_engine.stimuli.grids import Maze

DETOUR = Stimulus(
    "the example",
    Maze("wall", ("...........", "...........", *[".....#....."] * 4)),
    a=((5, 3), (4, 3), (3, 3), (2, 4), (1, 4), (1, 5), (1, 6)),
    b=((5, 7), (5, 8), (4, 8), (4, 9), (3, 9), (3, 10), (4, 10)),
)
"""Red goes round a wall, so at first the distance grows although it is approaching."""


def home(request: SignedInRequest) -> HttpResponse:
    studies = visible_to(request.user, Study).order_by("created_at")
    own = [study for study in studies if study.link not in BUILT_IN]
    built_in = [study for study in studies if study.link in BUILT_IN]
    cards = [
        (
            study,
            usable(study).count(),
            thumbnail(study.protocol.stimulus_set.stimuli[0]),
            _about(study),
        )
        for study in [*reversed(own), *built_in]
    ]
    context = {
        "cards": cards,
        "is_newcomer": all(study.link in BUILT_IN and not people for study, people, *_ in cards),
        "to_try": next((study for study, *_ in cards if study.link == ORIGINAL), None),
        "example": DETOUR,
    }
    return render(request, "studies/home.html", context)


def _about(study: Study) -> str:
    """The protocols of the built-in maze studies hold no description, but their templates do."""
    return study.protocol.description or (describe(study.link)[1] if study.link in BUILT_IN else "")
