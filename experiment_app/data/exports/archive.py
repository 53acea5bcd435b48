"""The de-identified archive, laid out by the rules of Psych-DS."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac

from experiment_app.data.exports import archived_results, people
from experiment_app.data.exports.roster import Roster
from experiment_app.data.exports.study_tables import StudyTables
from experiment_app.data.prose.methods import methods
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.tables import Column, OutputTable, Privacy, RowCounter, codebook
from experiment_app.models import Media, RecruiterId
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.media.storing import read_media
from experiment_app.studies.provenance import has_simulated, source_name
from experiment_app.studies.selection import Selection
from models_engine import __version__
from models_engine.errors import InputError
from models_engine.stimuli import MediaFile

ANALYSED = Column("analysed", "boolean", "True if the summary and models tables rest on them.")
SCRIPT = Path(__file__).with_name("reproduce.py")
CHECKSUMS, DESCRIPTION = "checksums.json", "dataset_description.json"
RETURNED = {"recruiter_id__status": RecruiterId.Status.RETURNED}
"""On Prolific, returning a submission is how someone withdraws."""


def write_archive(
    selection: Selection, file: IO[bytes], counter: RowCounter, private: bool = False
) -> None:
    """Everyone who ran the selected versions and has not withdrawn, with the selected analysis.

    `private` adds free text and demographics.
    """
    study, source = selection.study, selection.source
    selection = replace(selection, participants=selection.participants.exclude(**RETURNED))
    analysed = set(selection.participants.values_list("pk", flat=True))
    if not analysed:
        raise InputError(
            f"{study.slug} has no {source} participant who finished and is not excluded, so there "
            "is nothing to archive. Try another source."
        )
    roster = _anonymous_roster(selection)
    made = StudyTables(selection, roster, Privacy.PRIVATE if private else Privacy.PUBLIC)
    names = [*made.sheets, *{"predictions"}.intersection(made.available)]
    tables = [made.table(name) for name in names if name != "participants"]
    tables.append(people.participants(roster, made.privacy, {ANALYSED: lambda p: p.pk in analysed}))
    stem = f"data/study-{_plain(study.slug)}_source-{_plain(source_name(study, source))}"
    sheets = {f"{stem}_table-{table.name}_data.csv": table for table in tables}

    simulated = has_simulated(study, source)
    title = f"{study.title} (simulated data)" if simulated else study.title
    paragraph, (protocols, media) = methods(made.analysis), _materials(selection)
    labels = {"source": source, "simulated": simulated, "engine_version": __version__}
    facts = {"title": title, "tables": names, "media": media, "private": private}
    withheld = sorted(
        made.hidden & {id for v in roster.versions for id in v.protocol.all_questions}
    )
    texts = {
        "README.md": render_to_string(
            "data/archive/README.md", labels | facts | {"withheld": withheld}
        ),
        "methods.md": f"# Methods: {title}\n\n{paragraph}\n",
        DESCRIPTION: _json(_description(title, paragraph, tables)),
        **{
            name: _json(content)
            for name, content in archived_results.files(made.analysis, roster, labels).items()
        },
        "materials/stimuli.json": json.dumps(selection.protocol.stimulus_set.to_dict()),
        **protocols,
        "reproduce.py": SCRIPT.read_text(encoding="utf-8"),
    }
    _write_zip(file, texts, {"codebook.csv": codebook(tables), **sheets}, media, counter)


def is_archive(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return {CHECKSUMS, DESCRIPTION, SCRIPT.name} <= set(archive.namelist())
    except BadZipFile:
        return False


def _anonymous_roster(selection: Selection) -> Roster:
    """Fresh ids, in an order that betrays neither the old ids nor who came first."""
    roster = Roster(selection.study, selection.source, selection.versions)
    slug = selection.study.slug
    shuffled = sorted(
        (salted_hmac("archive", f"{slug}/{label}", algorithm="sha256").digest(), number)
        for number, label in roster.people.exclude(**RETURNED).values_list("pk", "label")
    )
    digits = max(3, len(str(len(shuffled))))
    aliases = {number: f"anon{at:0{digits}}" for at, (_, number) in enumerate(shuffled, 1)}
    return replace(roster, aliases=aliases)


def _materials(selection: Selection) -> tuple[dict[str, str], dict[str, Media]]:
    """By their paths: each version's protocol, and beside it the videos and images that it names.

    A version gets a folder of its own if a newer one has another file under one of its names.
    """
    stored = {each.sha256: each for each in selection.study.media.all()}
    protocols: dict[str, str] = {}
    media: dict[str, Media] = {}
    for version in reversed(selection.versions):
        own = {name: stored[sha256] for name, sha256 in _media_names(version.protocol)}
        clashes = any(media.get(f"materials/{name}", own[name]) != own[name] for name in own)
        folder = f"materials/v{version.number}" if clashes else "materials"
        protocols[f"{folder}/protocol-v{version.number}.json"] = version.protocol_json
        media |= {f"{folder}/{name}": each for name, each in own.items()}
    return protocols, media


def _media_names(protocol: Protocol) -> Iterator[tuple[str, str]]:
    """Each file's name and checksum. No name may lead out of its folder, or replace our files."""
    for each in (*protocol.stimulus_set, *protocol.extra_set):
        if isinstance(each, MediaFile):
            is_safe = not re.search(r"^/|(^|/)\.\.(/|$)|\\|\.json$", each.file)
            yield each.file if is_safe else each.sha256, each.sha256


def _write_zip(
    file: IO[bytes],
    texts: dict[str, str],
    sheets: dict[str, OutputTable],
    media: dict[str, Media],
    counter: RowCounter,
) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=4) as archive:
        listing: dict[str, dict[str, Any]] = {
            name: {"sha256": _add(archive, name, [text.encode()])} for name, text in texts.items()
        }
        for name, table in sheets.items():
            before = counter.done
            checksum = _add(archive, name, csv_chunks(counter.counting(table)))
            listing[name] = {"rows": counter.done - before, "sha256": checksum}
        for name, each in media.items():  # compressed already, so a bare ZipInfo just stores them
            listing[name] = {"sha256": _add(archive, ZipInfo(name), read_media(each))}
        _add(archive, CHECKSUMS, [_json(listing).encode()])


def _add(archive: ZipFile, name: str | ZipInfo, chunks: Iterable[bytes]) -> str:
    """Return the member's checksum. It is dated 1980, so the same data give the same bytes."""
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


def _description(title: str, paragraph: str, tables: list[OutputTable]) -> dict[str, Any]:
    columns = {column.name: column for table in tables for column in table.columns}
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": title,
        "description": paragraph,
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": column.meaning}
            for name, column in columns.items()
        ],
    }


def _plain(name: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", name)


def _json(value: Any) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"
