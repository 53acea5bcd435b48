"""A story as files. Each function takes an entry of `narrate --json`."""

from typing import Any

from experiment_app.exports.tables import Column, Table

SIMULATED = "Simulated data: a program played this game. It is no evidence about people."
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
]


def intervals(entry: dict[str, Any]) -> Table:
    about = entry["file"], "simulated" if entry["simulated"] else "recorded", entry["method"]
    names, keys = entry["names"], [column.name for column in INTERVALS[3:-2]]
    rows = [
        (*about, *(row[key] for key in keys), names[row["agent"]], names[row["target"]])
        for row in entry["relations"]
    ]
    return Table("intervals", INTERVALS, lambda: [rows])


def narrative_text(entry: dict[str, Any]) -> str:
    count, duration = len(entry["objects"]), entry["duration"]
    facts = f"{count} object{'s' * (count != 1)}, {moment(duration)}, {entry['method']} method"
    paragraphs = [
        [f"{entry['file']} ({facts})"],
        [SIMULATED] if entry.get("simulated") else [],
        [entry["summary"]],
        [
            f"{moment(e['start']):>9} – {moment(e['end']):<9} {e['text']}"
            for e in entry["narrative"]
        ],
        [f"Rule: {rule['text']} {rule['evidence']}" for rule in entry["rules"]],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def moment(seconds: float) -> str:
    """As 1:05.2, or 1:01:05.2 from an hour up."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"
