"""Forms for a study's stimuli: uploading them, and changing one or several."""

import unicodedata
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from experiment_app.protocol.schema import Protocol
from experiment_app.studies.files import factors
from experiment_app.studies.files.reading import FileReader
from experiment_app.studies.forms.fields import TextField, lines
from experiment_app.studies.forms.parts import PartForm
from experiment_app.studies.media import checking
from experiment_app.studies.parts import rename_references
from experiment_app.studies.stimuli import Stimuli, added, relabelled, with_stimuli
from experiment_app.web.forms import Form
from experiment_app.web.uploads import on_disk
from models_engine.errors import MAX_PROBLEMS, InputError
from models_engine.file_limits import MAX_BYTES
from models_engine.stimuli import AGENT_IDS, MediaFile, parse_stimuli
from models_engine.stimuli.base import Json
from models_engine.stimuli.media import MAX_DESCRIPTION_LENGTH
from models_engine.stimuli.values import MAX_NAME_LENGTH

UPLOAD_LIMIT = f"{MAX_BYTES} {settings.DATA_UPLOAD_MAX_NUMBER_FILES}"
"""For `data-upload`; see static/js/studies/uploads.js."""
SET_SUFFIXES = (".json", ".zip")
USES = {"trials": "In the trials", "apart": "Only as an example, practice or catch trial"}


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(each) for each in data or [None]]


class UploadForm(Form):
    """The button `add` keeps the present stimuli. Without it they are replaced."""

    file = _FilesField(
        label="Videos, images or a stimulus set",
        allow_empty_file=True,  # so that the refusal can name it
        help_text=f"Videos (MP4, WebM) and images (PNG, JPEG) of up to "
        f"{checking.MAX_MEDIA_BYTES >> 20} MB each, or a set as .json or .zip. A spreadsheet with "
        "a column <code>stimulus</code> sets factors from its other columns.",
        widget=_FilesInput(
            {"accept": ",".join(checking.SUFFIXES + SET_SUFFIXES + factors.SUFFIXES)}
        ),
    )

    def read(self, reader: FileReader) -> None:
        """Check the sets and media. This is slow, so the study is not locked meanwhile."""
        self.new: list[Any] = []
        self.notes: list[str] = []
        self.tables: list[UploadedFile[bytes]] = []
        problems = []
        for upload in self.cleaned_data["file"]:
            name = unicodedata.normalize("NFC", upload.name)
            try:
                if name.lower().endswith(factors.SUFFIXES):
                    self.tables.append(upload)
                elif name.lower().endswith(SET_SUFFIXES):
                    stimuli = reader.stimuli(upload.file, name)
                    self.new += stimuli
                    self.notes += [f"{name}: {note}" for note in stimuli.notes]
                else:
                    id = PurePath(name).stem[:MAX_NAME_LENGTH].strip()
                    entry = reader.media_entry(upload.file, name) | {"id": id}
                    self.new += parse_stimuli({"stimuli": [entry]})
            except InputError as error:
                problems += [f"{name}: {problem}" for problem in error.problems]
            if len(problems) > MAX_PROBLEMS:
                break
        if problems:
            raise InputError(*problems)

    @property
    def is_replacing(self) -> bool:
        return bool(self.new) and "add" not in self.data

    def stimuli(self, protocol: Protocol) -> Stimuli:
        """The trials' stimuli, once the uploads are in."""
        own = list(protocol.stimulus_set)
        if self.new:
            own, renamed = added(protocol, self.new, self.is_replacing)
            self.notes += renamed
        for upload in self.tables:
            with on_disk(upload) as path:
                own = relabelled(own, factors.read_factors(path, upload.name or "", own))
        return own


class SelectionForm(Form):
    """What to do with the stimuli that are ticked in the gallery."""

    factor = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    level = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    action = forms.ChoiceField(choices=[(each, each) for each in ("label", "remove")])

    def stimuli(self, protocol: Protocol) -> Stimuli:
        assert isinstance(self.data, QueryDict)
        typed, ticked = self.values(), set(self.data.getlist("stimulus"))
        if not ticked:
            raise InputError("Tick some stimuli first.")
        if typed["action"] == "remove":
            return [each for each in protocol.stimulus_set if each.id not in ticked]
        if not typed["factor"]:
            raise InputError("Name the factor to set, such as “speed”.")
        levels = {typed["factor"]: typed["level"]}
        return relabelled(protocol.stimulus_set.stimuli, dict.fromkeys(ticked, levels))


class StimulusForm(PartForm):
    """The query says `use=apart` for one that is kept out of the trials."""

    part, tab = "stimulus", "stimuli"
    field_of_cause = {
        "factor": "factors",
        '"agents"': "names",
        '"description"': "description",
        '"id"': "id",
    }

    def __init__(self, protocol: Protocol, query: QueryDict, data: QueryDict | None) -> None:
        self.use = "apart" if query.get("use") == "apart" else "trials"
        self.sets = {"trials": list(protocol.stimulus_set), "apart": list(protocol.extra_set)}
        super().__init__(protocol, query, data)

    def find(self, id: str) -> Json:
        self.stimulus = next((each for each in self.sets[self.use] if each.id == id), None)
        if self.stimulus is None:
            raise InputError("That stimulus was renamed or removed after you opened the page.")
        return {"id": id}

    def build(self, query: QueryDict) -> None:
        stimulus = self.stimulus
        assert stimulus
        self.address["use"] = self.use
        named = forms.CharField(
            max_length=MAX_NAME_LENGTH, label="Id", help_text="Participants never see it."
        )
        self.add("id", named, stimulus.id)
        levels = TextField(
            3,
            label="Factors",
            required=False,
            help_text="For the design and the analysis, one a line: <code>speed: fast</code>.",
        )
        self.add("factors", levels, "\n".join(map(": ".join, stimulus.factors.items())))
        self.add("use", forms.ChoiceField(choices=USES, label="Shown"), self.use)
        if isinstance(stimulus, MediaFile):
            description = TextField(
                label="Description for screen readers",
                required=False,
                max_length=MAX_DESCRIPTION_LENGTH,
                help_text="Participants can read it, so give nothing away.",
            )
            self.add("description", description, stimulus.description)
            names = TextField(
                2,
                label="What to call its agents",
                required=False,
                help_text=f"For questions about agents: up to {len(AGENT_IDS)}, one a line, such "
                "as “the blue ball”. They become a, b and so on.",
            )
            self.add("names", names, "\n".join(stimulus.names))

    def other_ids(self) -> list[str]:
        others = [
            each.id for own in self.sets.values() for each in own if each is not self.stimulus
        ]
        unchanged = (self.data.get("id"), self.data.get("use")) == (self.address["id"], self.use)
        return [] if unchanged else others

    def clean_factors(self) -> dict[str, str]:
        typed, stored = lines(self.cleaned_data["factors"]), lines(self.initial["factors"])
        assert self.stimulus
        known = dict(zip(stored, self.stimulus.factors.items(), strict=True))  # may hold colons
        pairs = [known.get(line) or line.partition(":")[::2] for line in typed]
        levels = {factor.strip(): level.strip() for factor, level in pairs}
        if len(levels) < len(pairs) or not all([*levels, *levels.values()]):
            raise forms.ValidationError("Give each line another factor, a colon and a level.")
        return levels

    def clean_names(self) -> tuple[str, ...]:
        names = tuple(lines(self.cleaned_data["names"]))
        if len(names) > len(AGENT_IDS):
            raise forms.ValidationError(f"A stimulus has at most {len(AGENT_IDS)} agents.")
        return names

    def is_about_me(self, place: list[str]) -> bool:
        return place[0] in ("stimuli", "extra_stimuli")

    def draft(self) -> Json:
        typed, source = dict(self.cleaned_data), self.sets[self.use]
        target, index = self.sets[typed.pop("use")], source.index(self.stimulus)
        edited = replace(source.pop(index), **typed)
        target.insert(index if target is source else len(target), edited)
        # Where both sets have an id, practice and catch trials mean the one that is kept apart.
        shadowed = any(each.id == self.address["id"] for each in self.sets["apart"])
        part = "trial stimulus" if shadowed else "stimulus"
        rename_references(self.content, part, self.address["id"], edited.id)
        return with_stimuli(self.content, self.sets["trials"], self.sets["apart"])
