"""The page on which a stimulus is drawn and the models' reasoning is shown."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.accounts.teams import editable_by
from experiment_app.lab.explaining import MAX_ALPHA, MAX_BETA, MAX_GAMMA
from experiment_app.lab.forms import MODEL_SUMMARIES
from experiment_app.lab.sets import last_used_set
from experiment_app.models import LabSet, Role
from experiment_app.models.lab import content_of
from models_engine.planning import MOVES, PAPER_PARAMETERS, Maze, Stimulus
from models_engine.planning.parameters import DESCRIPTIONS
from models_engine.stimuli.mazes import MAX_MAZE_SIDE, MAX_STEPS
from models_engine.stimuli.values import MAX_NAME_LENGTH

FIRST_SET_TITLE = "My stimuli"
BLANK = Stimulus("stimulus", Maze("maze", ("." * 13,) * 13), (), ())
_PLANNER, _HEURISTIC = PAPER_PARAMETERS["L2"], PAPER_PARAMETERS["H2"]
SLIDERS = [
    ("alpha", "α of L1 and L2", "How much distance matters", _PLANNER.alpha, MAX_ALPHA, 0.05),
    ("heuristic_alpha", "α of H1 and H2", "The same, for these", _HEURISTIC.alpha, MAX_ALPHA, 0.05),
    ("beta", "β", "How surely the best move is taken", _PLANNER.beta, MAX_BETA, 0.1),
    ("gamma", "γ", "How far ahead L1 and L2 look", _PLANNER.gamma, MAX_GAMMA, 0.01),
]


def editor_page(
    request: SignedInRequest, stimulus: Stimulus, revision: int | None = None, **context: object
) -> HttpResponse:
    """`context` may name where it came from (`back`, `back_title`) and is saved (`save_url`).

    Saving to a set offers the one whose slug is `home`, or else the one that was used last.
    """
    sets = editable_by(request.user, LabSet)
    offered = next((one for one in sets if one.slug == context.get("home")), None)
    context |= {
        "stimulus": stimulus,
        "key_agent": stimulus.factors.get("key agent"),  # the one that a search chose it for
        "start": {
            "stimulus": {"id": stimulus.id, **content_of(stimulus)},
            "revision": revision,
            "account": request.user.pk,
            "moves": MOVES,
            "descriptions": DESCRIPTIONS,
            "maxSteps": MAX_STEPS,
        },
        "sets": sets,
        "offered": offered or last_used_set(request.user),
        "new_title": "" if any(one.title == FIRST_SET_TITLE for one in sets) else FIRST_SET_TITLE,
        "models": MODEL_SUMMARIES,
        "sliders": SLIDERS,
        "max_side": MAX_MAZE_SIDE,
        "max_name": MAX_NAME_LENGTH,
    }
    return render(request, "lab/editor.html", context)


def draw(request: SignedInRequest) -> HttpResponse:
    """A blank maze. `?set=` chooses the set that saving offers first."""
    return editor_page(request, BLANK, home=request.GET.get("set"))


@needs(Role.VIEWER, model=LabSet)
def stimulus(request: SignedInRequest, lab_set: LabSet, number: int) -> HttpResponse:
    entry = get_object_or_404(lab_set.entries, pk=number)
    return editor_page(
        request,
        entry.stimulus,
        entry.revision,
        home=lab_set.slug,
        back=lab_set.get_absolute_url(),
        back_title=lab_set.title,
        save_url=request.role >= Role.EDITOR
        and reverse("lab-replace", args=[lab_set.slug, number]),
    )
