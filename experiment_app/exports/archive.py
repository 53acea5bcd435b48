"""The de-identified archive, laid out by the rules of Psych-DS."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac

from experiment_app.exports import people, summaries
from experiment_app.exports.csv_files import csv_chunks
from experiment_app.exports.judgments import judgments
from experiment_app.exports.methods import methods
from experiment_app.exports.tables import Column, Privacy, Row, Table, codebook
from experiment_app.exports.zips import Member, zip_chunks
from experiment_app.operations.predictions import paper_predictions
from experiment_app.operations.provenance import holds_simulated, source_name
from experiment_app.operations.results import SEED, load_judgments
from experiment_app.operations.selection import Selection
from models_engine import __version__
from models_engine.comparison import report
from models_engine.errors import InputError

ANALYSED = Column("analysed", "boolean", "True if the summary and models tables rest on them.")
SCRIPT = Path(__file__).with_name("reproduce.py")


def archive_chunks(selection: Selection) -> Iterator[bytes]:
    """Everyone who ran the selected versions, with the analysis of those selected."""
    study, stimuli = selection.study, selection.protocol.stimulus_set
    # One reading gives both the results and who is in them, even while people are finishing.
    answers = load_judgments(selection)
    if not answers.participants:
        raise InputError(
            f"{study.slug} has no {selection.source} participant who finished and is not "
            "excluded, so there is nothing to archive. Try another source."
        )
    results = report(stimuli, answers, paper_predictions(stimuli), SEED)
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

    simulated = holds_simulated(study, selection.source)
    title = f"{study.title} (simulated data)" if simulated else study.title
    paragraph = methods(selection, results)
    labels = {"source": selection.source, "simulated": simulated, "engine_version": __version__}
    texts = {
        "README.md": render_to_string("archive/README.md", {"title": title, **labels}),
        "methods.md": f"# Methods: {title}\n\n{paragraph}\n",
        "dataset_description.json": _json(_description(title, paragraph, tables)),
        "results/analysis.json": _json(labels | results.to_dict()),
        "materials/stimuli.json": json.dumps(stimuli.to_dict()),
        **{f"materials/protocol-v{v.number}.json": v.protocol_json for v in selection.versions},
        "reproduce.py": SCRIPT.read_text(encoding="utf-8"),
    }
    members = _members(texts, {"codebook.csv": codebook(tables), **sheets}, roster)
    return zip_chunks(members, level=4, huge=True)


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


def _members(
    texts: dict[str, str], sheets: dict[str, Table], roster: people.Roster
) -> Iterator[Member]:
    listing: dict[str, dict[str, Any]] = {name: {} for name in (*texts, *sheets)}

    def hashed(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            yield chunk
        listing[name]["sha256"] = digest.hexdigest()

    def counted(name: str, table: Table) -> Table:
        def batches() -> Iterator[Sequence[Row]]:
            rows = 0
            for batch in table.batches():
                rows += len(batch)
                yield batch
            if table.name == "participants" and rows != len(roster.numbers):
                raise InputError("Someone was erased while the archive was made. Make it again.")
            listing[name]["rows"] = rows

        return replace(table, batches=batches)

    for name, text in texts.items():
        yield name, hashed(name, [text.encode()])
    for name, table in sheets.items():
        yield name, hashed(name, csv_chunks(counted(name, table)))
    yield "checksums.json", [_json(listing).encode()]


def _description(title: str, paragraph: str, tables: list[Table]) -> dict[str, Any]:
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
