"""The table of behaviours, the comparison of groups and the agreement with scorers, as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, Any

from django.http import FileResponse

from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.responses import spooled_attachment
from experiment_app.downloads.tables import Column, OutputTable, Row
from models_engine.playground.behaviours import Measures

BATCH_SIZE = 5000
SOURCE = Column("source", "text", "recorded or simulated.")
BEHAVIOUR = Column(
    "behaviour", "text", "pursuit, chase, follow, approach, avoid or the lab's defined_chase."
)
BEHAVIOURS = [
    Column("file", "text", "The recording."),
    SOURCE,
    Column("group", "text", "The recording's group."),
    Column("agent", "text", "The id of the animal that acts."),
    Column("target", "text", "The id of the animal that it acts towards."),
    BEHAVIOUR,
    Column("seconds", "number", "The length of all bouts together."),
    Column("bouts", "integer", "The number of bouts."),
    Column("latency", "number", "Seconds from the first sample to the first bout."),
    Column("chance_seconds", "number", "The seconds expected if the two ignored each other."),
    Column("p_value", "number", "Of the pair's pursuit, allowing for the number of pairs."),
    Column("above_chance", "boolean", "Whether it beat chance, and so counts; empty if untested."),
    Column("rejected_seconds", "number", "Seeming pursuit that did not beat chance."),
    Column("seconds_in_view", "number", "How long both animals were tracked."),
    Column("duration", "number", "The recording's length in seconds."),
    Column("agent_name", "text", "The agent as it is named in the narrative."),
    Column("target_name", "text", "The target as it is named in the narrative."),
    Column("recording", "integer", "The recording's number, which tells equal file names apart."),
]
GROUPS = [
    SOURCE,
    Column("group", "text", "The group that is compared."),
    Column("reference", "text", "The group that it is compared with."),
    BEHAVIOUR,
    Column("measure", "text", "seconds or bouts, a minute and pair; or latency, in seconds."),
    Column("window", "number", "The seconds compared, from the start of each recording."),
    Column("recordings", "integer", "How many of the group's recordings were used."),
    Column("reference_recordings", "integer", "How many of the reference group's were."),
    Column("mean", "number", "The group's mean."),
    Column("reference_mean", "number", "The reference group's mean."),
    Column("difference", "number", "The first mean less the second."),
    Column("low", "number", "The lower end of its 95% interval, which holds for all rows at once."),
    Column("high", "number", "The upper end."),
    Column("g", "number", "The difference as Hedges' g."),
    Column("g_low", "number", "The lower end of its interval."),
    Column("g_high", "number", "The upper end."),
    Column("reliable", "boolean", "Whether the interval excludes 0; empty with too few."),
]
AGREEMENT = [
    Column("file", "text", "The recording; empty for all of them together."),
    Column("scored", "text", "The behaviour that the person scored."),
    BEHAVIOUR,
    Column("kappa", "number", "Cohen's kappa over time."),
    Column("recall", "number", "The share of the scored bouts that were found."),
    Column("precision", "number", "The share of the bouts found that were scored."),
    Column("f1", "number", "The harmonic mean of those two."),
    Column("scored_bouts", "integer", "The number of bouts scored."),
    Column("found_bouts", "integer", "The number of bouts found."),
    Column("scored_seconds", "number", "The time scored."),
    Column("found_seconds", "number", "The time found."),
    Column("shared_seconds", "number", "The time both scored and found."),
    SOURCE,
]
TABLES = ("behaviours", "groups", "agreement")


def recording_rows(
    number: int, about: Mapping[str, Any], measures: Measures
) -> Iterator[dict[str, Any]]:
    """One recording's rows of the table. `about` is from its `Entry`."""
    shared = {"recording": number, **{key: about[key] for key in ("file", "source", "group")}}
    return (shared | row for row in measures.rows())


def behaviour_table(
    name: str, result: Mapping[str, Any], rows: Iterable[dict[str, Any]]
) -> OutputTable:
    """One of `TABLES`. `result` is a tabulate job's, and `rows` are read only for the first."""
    if name == "behaviours":
        return _table(name, BEHAVIOURS, rows)
    if name == "groups":
        return _table(name, GROUPS, _group_rows(result["groups"]))
    return _table(name, AGREEMENT, _agreement_rows(result))


def csv_download(
    slug: str, name: str, result: Mapping[str, Any], rows: Iterable[dict[str, Any]]
) -> FileResponse:
    simulated = any(entry["source"] == "simulated" for entry in result["recordings"])

    def write(file: IO[bytes]) -> str:
        file.writelines(csv_chunks(behaviour_table(name, result, rows)))
        return f"{slug}{'-simulated' * (simulated and 'simulated' not in slug)}-{name}.csv"

    return spooled_attachment(write)


def _group_rows(groups: Mapping[str, Any] | None) -> Iterator[dict[str, Any]]:
    if groups:
        source = "simulated" if groups["simulated"] else "recorded"
        yield from (row | {"source": source, "window": groups["window"]} for row in groups["rows"])


def _agreement_rows(result: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for pooled in result["agreement"]:
        each = [
            pooled | own | result["recordings"][own["position"]] for own in pooled["recordings"]
        ]
        source = "simulated" if any(row["source"] == "simulated" for row in each) else "recorded"
        yield from (pooled | {"file": None, "source": source}, *each)


def _table(name: str, columns: Sequence[Column], rows: Iterable[dict[str, Any]]) -> OutputTable:
    def batches() -> Iterator[list[Row]]:
        cells = ([_cell(row[column.name]) for column in columns] for row in rows)
        while batch := list(islice(cells, BATCH_SIZE)):
            yield [*batch]

    return OutputTable(name, columns, batches)


def _cell(value: Any) -> Any:
    return float(f"{value:.8g}") if isinstance(value, float) else value
