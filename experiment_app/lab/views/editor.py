"""The pages on which a stimulus is drawn and the models' view of it is shown."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.accounts.teams import editable_by
from experiment_app.lab.forms import MODEL_SUMMARIES
from experiment_app.lab.readings import CHARTED, models_for
from experiment_app.lab.sets import last_used_set
from experiment_app.lab.sliders import slider_groups
from experiment_app.models import LabSet, Role
from experiment_app.models.lab import content_of
from models_engine.planning.parameters import DESCRIPTIONS
from models_engine.stimuli import AnyStimulus, Episode, Stimulus, boxes, mazes
from models_engine.stimuli.boxes_rules import Frame, World
from models_engine.stimuli.grids import MOVES, Maze
from models_engine.stimuli.values import MAX_NAME_LENGTH

FIRST_SET_TITLE = "My stimuli"
BLANKS = {
    Stimulus.kind: Stimulus("stimulus", Maze("maze", ("." * 13,) * 13), (), ()),
    Episode.kind: Episode(
        "episode", World(5, 7, frozenset(), (2, 6), 12), (Frame((2, 0), (4, 3), ((2, 3),)),)
    ),
}
"""What each editor starts from. Other kinds have no editor."""
_RULES: dict[str, dict[str, object]] = {
    Stimulus.kind: {
        "maxSide": mazes.MAX_MAZE_SIDE,
        "maxSteps": mazes.MAX_STEPS,
        "moves": MOVES,
        "traits": DESCRIPTIONS,
    },
    Episode.kind: {
        "maxSide": boxes.MAX_SIDE,
        "maxSteps": boxes.MAX_STEPS_ALLOWED,
        "maxBoxes": boxes.MAX_BOXES,
    },
}


def editor_page(
    request: SignedInRequest, stimulus: AnyStimulus, revision: int | None = None, **context: object
) -> HttpResponse:
    """`context` may name where it came from (`back`, `back_title`) and is saved (`save_url`).

    Saving to a set offers the one whose slug is `home`, or else the one that was used last.
    """
    sets, kind = editable_by(request.user, LabSet), stimulus.kind
    offered = next((one for one in sets if one.slug == context.get("home")), None)
    context |= {
        "stimulus": stimulus,
        # The agent to chart first: the one that moves boxes, or that a search chose the maze for.
        "key_agent": "b" if kind == Episode.kind else stimulus.factors.get("key agent"),
        "start": {
            "stimulus": {"id": stimulus.id, **content_of(stimulus)},
            "revision": revision,
            "account": request.user.pk,
            "checkUrl": reverse("lab-check"),
            "hypothesis": CHARTED[kind],
            "descriptions": [(model.name, str(model.description)) for model in models_for(kind)],
            "parameters": slider_groups(kind),
            **_RULES[kind],
        },
        "sets": sets,
        "offered": offered or last_used_set(request.user),
        "new_title": "" if any(one.title == FIRST_SET_TITLE for one in sets) else FIRST_SET_TITLE,
        "observers": models_for(kind),
        "models": MODEL_SUMMARIES,
        "max_name": MAX_NAME_LENGTH,
    }
    return render(request, f"lab/editors/{kind}.html", context)


def draw(request: SignedInRequest, kind: str = Stimulus.kind) -> HttpResponse:
    """A blank drawing. `?set=` chooses the set that saving offers first."""
    return editor_page(request, BLANKS[kind], home=request.GET.get("set"))


@needs(Role.VIEWER, model=LabSet)
def stimulus(request: SignedInRequest, lab_set: LabSet, number: int) -> HttpResponse:
    entry = get_object_or_404(lab_set.entries, pk=number)
    if entry.stimulus.kind not in BLANKS:
        messages.info(request, f"“{entry.name}” can be played here, but not redrawn.")
        return redirect(lab_set)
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
