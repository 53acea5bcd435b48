"""One recording: its page, what the page loads, and its downloads."""

import hashlib
import json
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.accounts.teams import log
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.responses import attachment
from experiment_app.models import Analysis, RecordingCollection, Role
from experiment_app.recordings.chunks import read_part
from experiment_app.recordings.collections import (
    CATEGORIES,
    analyses_of,
    categorise,
    rename_objects,
    values_in,
)
from experiment_app.recordings.deletion import delete_recording
from experiment_app.recordings.exports.stories import (
    bouts,
    game_p_text,
    intervals,
    narrative_text,
    p_text,
    pursuit_verb,
)
from experiment_app.recordings.forms import TIME_UNITS, LabelForm, NamingForm, ReadingForm
from experiment_app.recordings.lookups import find_analysis
from experiment_app.recordings.playback import MARKS
from experiment_app.recordings.stories import coverage_of, story_entry, story_of
from experiment_app.recordings.views.clips import ClipForm
from experiment_app.recordings.views.lanes import lanes_of
from experiment_app.recordings.views.questions import question_about
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError
from models_engine.figures.stories import COLOURS, belief_figure
from models_engine.playground.readers import FORMATS

MOST_LISTED = 500  # each is a field of one form
DOWNLOADS = {
    "intervals.csv": lambda entry: csv_chunks(intervals(entry)),
    "bouts.csv": lambda entry: csv_chunks(bouts(entry)),
    "narrative.txt": lambda entry: iter([narrative_text(entry).encode()]),
    "story.json": lambda entry: iter([json.dumps([entry]).encode()]),
}


@needs(Role.VIEWER, model=RecordingCollection)
def show(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    analysis = find_analysis(collection, number)
    recording, coverage = analysis.recording, coverage_of(analysis)
    objects: list[dict[str, Any]] = [
        seen | {"index": index, "colour": COLOURS[index % len(COLOURS)]}
        for index, seen in enumerate(coverage)
    ]
    listed = sorted(objects, key=lambda seen: -seen["samples"])[:MOST_LISTED]
    context: dict[str, Any] = {
        "collection": collection,
        "recording": recording,
        "analysis": analysis,
        "format": FORMATS.get(analysis.layout.get("format")),
        "time_unit": TIME_UNITS.get(analysis.layout.get("time_unit"), "Clock times"),
        "objects": [
            seen | {"called": recording.names.get(seen["name"], "")}
            for seen in sorted(listed, key=lambda seen: seen["index"])
        ],
        "form": ReadingForm(analysis),
        "names_form": _names_form(analysis, listed),
        "ids_digest": _digest_of_ids(coverage),
        "label_form": LabelForm(recording),
        "labels": values_in(collection, "label"),
        "groups": values_in(collection, "group"),
    }
    if analysis.facts and request.role >= Role.EDITOR:
        context["clip_form"] = ClipForm(analysis, request.user)
    if analysis.needs:
        context["question"] = question_about(analysis, analyses_of(collection))
    if analysis.finished:
        context |= _story_context(analysis)
    return render(request, "recordings/recording.html", context)


def _names_form(
    analysis: Analysis, objects: list[dict[str, Any]], data: QueryDict | None = None
) -> NamingForm:
    names = analysis.recording.names
    stored = {seen["index"]: (seen["name"], names.get(seen["name"], "")) for seen in objects}
    return NamingForm("name", stored, data)


def _digest_of_ids(objects: list[dict[str, Any]]) -> str:
    """The form's fields go by position, so it must come back to the objects that it showed."""
    return hashlib.sha256(json.dumps([seen["name"] for seen in objects]).encode()).hexdigest()[:12]


def _story_context(analysis: Analysis) -> dict[str, Any]:
    recording, outline = analysis.recording, story_of(analysis, "outline")
    story, beliefs = outline.to_dict(recording.names), outline.belief_curves(recording.names)
    player = json.loads(read_part(analysis, "player"))
    names = [story["names"][key] for key in story["objects"]]
    lanes, more_lanes = lanes_of(analysis)
    letters = "".join(row["bins"] for row in player["timeline"])
    marks = {kind for kind, letter in MARKS.items() if letter in letters}
    return {
        "story": story,
        "pursuits": [
            pursuit
            | {side: story["names"][pursuit[side]] for side in ("agent", "target")}
            | {"verb": pursuit_verb(pursuit), "p": p_text(pursuit["p_value"])}
            for pursuit in story["pursuits"]
        ],
        "game_p": game_p_text(story),
        "marks": marks | {lane["kind"] for lane in lanes},
        "more_lanes": more_lanes,
        "player": player | {"names": names, "colours": COLOURS, "lanes": lanes},
        "figure": belief_figure(beliefs, recording.name, recording.simulated),
    }


@needs(Role.VIEWER, model=RecordingCollection)
def picture(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    return _stored(find_analysis(collection, number), "picture", "image/svg+xml")


@needs(Role.VIEWER, model=RecordingCollection)
def window(
    request: SignedInRequest, collection: RecordingCollection, number: int, at: int
) -> HttpResponse:
    """`analysis` keeps a page that is still open from mixing two analyses."""
    analysis = find_analysis(collection, number)
    if request.GET.get("analysis", str(analysis.pk)) != str(analysis.pk):
        raise Http404
    return _stored(analysis, f"window {at}", "application/json")


def _stored(analysis: Analysis, part: str, content_type: str) -> HttpResponse:
    if content := read_part(analysis, part):
        return HttpResponse(content, content_type=content_type)
    raise Http404


@needs(Role.VIEWER, model=RecordingCollection)
def download(
    request: SignedInRequest, collection: RecordingCollection, number: int, file: str
) -> HttpResponseBase:
    analysis = find_analysis(collection, number)
    if file not in DOWNLOADS or not analysis.finished:
        raise Http404
    log(collection.team_id, request.user, f"exported {file} of recording {number}")
    stem = slugify(PurePath(analysis.recording.name).stem)[:80] or "recording"
    return attachment(f"{stem}-{file}", DOWNLOADS[file](story_entry(analysis)))


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
@locked_for_editing
def label(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    recording = find_analysis(collection, number).recording
    with reporting_to_page(request):
        typed = LabelForm(recording, request.POST).values()
        for field in CATEGORIES:
            if field in request.POST:
                categorise(collection, field, {number: typed[field]}, request.user)
    return redirect(recording)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
@locked_for_editing
def names(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    analysis = find_analysis(collection, number)
    objects = [seen | {"index": at} for at, seen in enumerate(coverage_of(analysis))]
    with reporting_to_page(request):
        if request.POST.get("ids") not in (None, _digest_of_ids(objects)):
            raise InputError("The file was read again since you opened that page. No name changed.")
        typed = _names_form(analysis, objects, request.POST).texts()
        given = {str(objects[at]["name"]): name for at, name in typed.items()}
        rename_objects(analysis, given, request.user)
    return redirect(analysis.recording)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def delete(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    recording = find_analysis(collection, number).recording
    delete_recording(recording, request.user)
    messages.success(request, f"“{recording.name}” is deleted, with its results.")
    return redirect(collection)
