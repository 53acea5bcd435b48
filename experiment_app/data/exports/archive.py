"""The de-identified archive, laid out by the rules of Psych-DS."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac

from experiment_app.data.exports import people, summaries
from experiment_app.data.exports.judgments import judgments
from experiment_app.data.exports.methods import methods
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.tables import Column, OutputTable, Privacy, RowCounter, codebook
from experiment_app.predictions.cache import default_predictions
from experiment_app.results.loading import load_judgments
from experiment_app.results.reports import SEED
from experiment_app.studies.provenance import has_simulated, source_name
from experiment_app.studies.selection import Selection
from models_engine import __version__
from models_engine.comparison import report
from models_engine.errors import InputError

ANALYSED = Column("analysed", "boolean", "True if the summary and models tables rest on them.")
SCRIPT = Path(__file__).with_name("reproduce.py")
CHECKSUMS, DESCRIPTION = "checksums.json", "dataset_description.json"


def write_archive(selection: Selection, file: IO[bytes], counter: RowCounter) -> None:
    """Everyone who ran the selected versions, with the analysis of those selected."""
    study, stimuli = selection.study, selection.protocol.stimulus_set
    answers = load_judgments(selection)
    if not answers.participants:
        raise InputError(
            f"{study.slug} has no {selection.source} participant who finished and is not "
            "excluded, so there is nothing to archive. Try another source."
        )
    results = report(stimuli, answers, default_predictions(answers.cells), SEED)
    analysed = set(answers.ids.tolist())
    roster = _anonymous_roster(selection)
    readers = people.READERS | {ANALYSED: lambda person: person.pk in analysed}
    tables = [
        judgments(roster).up_to(Privacy.PUBLIC),
        people.participants(roster, Privacy.PUBLIC, readers),
        summaries.summary(selection, results),
        summaries.models(selection, results),
        summaries.predictions(results),
    ]
    stem = f"data/study-{_plain(study.slug)}_source-{_plain(source_name(study, selection.source))}"
    sheets = {f"{stem}_table-{table.name}_data.csv": table for table in tables}

    simulated = has_simulated(study, selection.source)
    title = f"{study.title} (simulated data)" if simulated else study.title
    paragraph = methods(selection, results)
    labels = {"source": selection.source, "simulated": simulated, "engine_version": __version__}
    texts = {
        "README.md": render_to_string("data/archive/README.md", {"title": title, **labels}),
        "methods.md": f"# Methods: {title}\n\n{paragraph}\n",
        DESCRIPTION: _json(_description(title, paragraph, tables)),
        "results/analysis.json": _json(labels | results.to_dict()),
        "materials/stimuli.json": json.dumps(stimuli.to_dict()),
        **{f"materials/protocol-v{v.number}.json": v.protocol_json for v in selection.versions},
        "reproduce.py": SCRIPT.read_text(encoding="utf-8"),
    }
    _write_zip(file, texts, {"codebook.csv": codebook(tables), **sheets}, counter)


def is_archive(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return {CHECKSUMS, DESCRIPTION, SCRIPT.name} <= set(archive.namelist())
    except BadZipFile:
        return False


def _anonymous_roster(selection: Selection) -> people.Roster:
    """Fresh ids, in an order that betrays neither the old ids nor who came first."""
    study = selection.study
    everyone = study.participants.filter(source=selection.source, version__in=selection.versions)
    shuffled = sorted(
        (salted_hmac("archive", f"{study.slug}/{label}", algorithm="sha256").digest(), number)
        for number, label in everyone.values_list("pk", "label")
    )
    digits = max(3, len(str(len(shuffled))))
    aliases = {number: f"anon{at:0{digits}}" for at, (_, number) in enumerate(shuffled, 1)}
    return people.Roster(study, list(aliases), aliases)


def _write_zip(
    file: IO[bytes], texts: dict[str, str], sheets: dict[str, OutputTable], counter: RowCounter
) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=4) as archive:
        listing: dict[str, dict[str, Any]] = {
            name: {"sha256": _add(archive, name, [text.encode()])} for name, text in texts.items()
        }
        for name, table in sheets.items():
            before = counter.done
            checksum = _add(archive, name, csv_chunks(counter.counting(table)))
            listing[name] = {"rows": counter.done - before, "sha256": checksum}
        _add(archive, CHECKSUMS, [_json(listing).encode()])


def _add(archive: ZipFile, name: str, chunks: Iterable[bytes]) -> str:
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
