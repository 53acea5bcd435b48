"""Using a stretch of a recording as a stimulus in a study."""

from math import floor
from pathlib import PurePath
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.accounts.teams import editable_by, log
from experiment_app.jobs.queue import start_job
from experiment_app.models import Analysis, Job, RecordingCollection, Role, Study
from experiment_app.protocol.texts import LABELS, LOOKS
from experiment_app.recordings.lookups import find_analysis
from experiment_app.recordings.stories import coverage_of
from experiment_app.studies.lifecycle import create_study
from experiment_app.studies.templates import BLANK, template
from experiment_app.studies.views.waiting import wait_for
from experiment_app.web.forms import Form, reporting_to
from models_engine.stimuli import AGENT_IDS
from models_engine.stimuli.values import MAX_NAME_LENGTH

USUAL_SECONDS = 10
MOST_OFFERED = 200


class ClipForm(Form):
    study = forms.ChoiceField(required=False)
    start = forms.FloatField(label="From (seconds)", min_value=0, initial=0)
    stop = forms.FloatField(label="To (seconds)")
    name = forms.CharField(
        label="Id of the stimulus",
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="Empty: the recording’s name and the times.",
    )

    def __init__(self, analysis: Analysis, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="clip_%s")
        self.recording = analysis.recording
        self.duration = (analysis.facts or {}).get("duration", 0)
        self.initial["stop"] = min(USUAL_SECONDS, floor(100 * self.duration) / 100)
        studies = editable_by(user, Study).values_list("slug", "title")
        self.fields["study"] = forms.ChoiceField(
            choices=[("", "A new study"), *studies], required=False
        )
        longest = sorted(coverage_of(analysis), key=lambda seen: -seen["samples"])[:MOST_OFFERED]
        self.objects = {seen["name"]: seen for seen in longest}
        choices = {name: self.recording.names.get(name) or name for name in self.objects}
        for agent, look, name in zip(AGENT_IDS, LOOKS, choices, strict=False):
            self.fields[agent] = forms.ChoiceField(
                choices={"": "Nobody"} | choices,
                label=f"Agent {agent} ({LABELS[look].lower()})",
                initial=name,
                required=agent == "a",
            )

    def clean(self) -> None:
        if self.errors:
            return
        start, stop = self.cleaned_data["start"], self.cleaned_data["stop"]
        if not start < stop <= round(self.duration, 2) + 0.01:
            end = f"{self.duration:.2f}"
            self.add_error("stop", f"It must be after the start, and no later than {end}.")
            return
        chosen = {agent: name for agent in AGENT_IDS if (name := self.cleaned_data.get(agent))}
        for number, (agent, name) in enumerate(chosen.items()):
            seen = self.objects[name]
            if name in list(chosen.values())[:number]:
                self.add_error(agent, "Another agent is this object already.")
            elif seen["first"] is None or seen["first"] > stop or seen["last"] < start:
                self.add_error(agent, "This object is not in view during the clip.")

    def clip(self) -> dict[str, Any]:
        """Arguments of `cut_clip`."""
        typed = self.cleaned_data
        start, stop = typed["start"], typed["stop"]
        name = typed["name"] or f"{PurePath(self.recording.name).stem[:40]} {start:g}-{stop:g} s"
        agents = [typed[agent] for agent in AGENT_IDS if typed.get(agent)]
        return {"id": name.strip(), "start": start, "stop": stop, "agents": agents}


@needs(Role.EDITOR, model=RecordingCollection)
def use_in_study(
    request: SignedInRequest, collection: RecordingCollection, number: int
) -> HttpResponse:
    analysis = find_analysis(collection, number)
    if not analysis.facts:
        return redirect(analysis.recording)
    form = ClipForm(analysis, request.user, request.POST or None)
    if form.is_valid():
        with reporting_to(form), transaction.atomic():
            study = Study.objects.filter(slug=form.cleaned_data["study"]).first() or create_study(
                f"Clips of {collection.title}"[:200], template(BLANK), request.user
            )
            inputs = {"recording": number, "clip": form.clip()}
            job = start_job("clip", request.user, inputs, team_id=study.team_id)
            log(collection.team_id, request.user, f"used a clip of recording {number} in a study")
            return redirect("cutting-clip", study.slug, job.pk)
    context = {"collection": collection, "recording": analysis.recording, "clip_form": form}
    return render(request, "recordings/clip.html", context)


@needs(Role.VIEWER)
def cutting(request: SignedInRequest, study: Study, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, team=study.team_id)
    return wait_for(request, study, job, "Cutting the clip", reverse("stimuli", args=[study.slug]))
