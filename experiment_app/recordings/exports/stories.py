"""A story as files. Each function takes an entry of `narrate --json`."""

from typing import Any

from experiment_app.downloads.tables import Column, OutputTable
from models_engine.figures.stories import OUTDATED, SIMULATED, UNTESTED, moment
from models_engine.playground.frames import bout_records

VERBS = {"chase": "chased", "follow": "followed"}
INTERVALS = [
    Column("file", "text", "The recording."),
    Column("source", "text", "recorded or simulated."),
    Column("method", "text", "default or paper."),
    Column("agent", "text", "The id of the object that acts."),
    Column("target", "text", "The id of the object that it approaches or avoids."),
    Column("relation", "text", "approach or avoid."),
    Column("start", "number", "Seconds from the first sample."),
    Column("end", "number", "Seconds from the first sample."),
    Column("confidence", "number", "From 0 to 1."),
    Column("agent_name", "text", "The agent as it is named in the narrative."),
    Column("target_name", "text", "The target as it is named in the narrative."),
    Column(
        "tested_against_chance",
        "boolean",
        "False for method paper, and for older stories.",
    ),
]
BOUTS = [
    *INTERVALS[:4],
    Column("target", "text", "The id of the object that it chases or follows."),
    Column("behaviour", "text", "chase, follow, rest or absent."),
    *(column for column in INTERVALS[6:] if column.name != "confidence"),
]


def intervals(entry: dict[str, Any]) -> OutputTable:
    """The approaches and avoidances."""
    return _table("intervals", INTERVALS, entry, entry["relations"])


def bouts(entry: dict[str, Any]) -> OutputTable:
    """The chases and followings that beat chance, and the rests and absences."""
    return _table("bouts", BOUTS, entry, bout_records(entry))


def _table(
    name: str, columns: list[Column], entry: dict[str, Any], records: list[dict[str, Any]]
) -> OutputTable:
    names, about = entry["names"], {"file": entry["file"], "method": entry["method"]}
    about["source"] = "simulated" if entry["simulated"] else "recorded"
    about["tested_against_chance"] = entry["method"] == "default" and not entry["outdated"]
    named = (
        about | row | {"agent_name": names[row["agent"]], "target_name": names.get(row["target"])}
        for row in records
    )
    rows = [tuple(row[column.name] for column in columns) for row in named]
    return OutputTable(name, columns, lambda: [rows])


def narrative_text(entry: dict[str, Any]) -> str:
    count, duration = len(entry["objects"]), entry["duration"]
    facts = f"{count} object{'s' * (count != 1)}, {moment(duration)}, {entry['method']} method"
    paragraphs = [
        [f"{entry['file']} ({facts})"],
        [SIMULATED] if entry.get("simulated") else [],
        [UNTESTED] if entry["method"] == "paper" else [OUTDATED] if entry.get("outdated") else [],
        [entry["summary"]],
        [
            f"{moment(e['start']):>9} – {moment(e['end']):<9} {e['text']}"
            for e in entry["narrative"]
        ],
        _pursuit_lines(entry),
        [f"Rule: {rule['text']} {rule['evidence']}" for rule in entry["rules"]],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def game_p_text(story: dict[str, Any]) -> str:
    """Where a game says who chases whom, its pursuits share one test. Otherwise this is empty."""
    if story["role"] in ("pursuer", "quarry") and story["pursuits"]:
        return p_text(story["pursuits"][0]["p_value"])
    return ""


def _pursuit_lines(entry: dict[str, Any]) -> list[str]:
    game_p = game_p_text(entry)
    lines = [_pursuit_line(pursuit, entry["names"], not game_p) for pursuit in entry["pursuits"]]
    if game_p:
        lines.append(f"The game was tested as a whole ({game_p}), not pair by pair.")
    return lines


def _pursuit_line(pursuit: dict[str, Any], names: dict[str, str], with_p: bool) -> str:
    count = pursuit["bouts"]
    test = f" ({p_text(pursuit['p_value'])})" if with_p else ""
    return (
        f"Pursuit: {names[pursuit['agent']]} {pursuit_verb(pursuit)} {names[pursuit['target']]} "
        f"for {pursuit['seconds']:.1f} s in {count} bout{'s' * (count != 1)}; chance gives "
        f"{pursuit['chance_seconds']:.1f} s{test}."
    )


def pursuit_verb(pursuit: dict[str, Any]) -> str:
    """Chased, followed or both, as its bouts have it."""
    return " and ".join(sorted({VERBS[bout["kind"]] for bout in pursuit["intervals"]}))


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
