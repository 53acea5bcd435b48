"""A preregistration draft in Markdown: all that the protocol settles, and gaps for the rest."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.exports.columns import on_own_scale
from experiment_app.data.prose.design import FUTURE, Description
from experiment_app.data.prose.statistics import model_descriptions, statistics
from experiment_app.models import Job, Source, Study
from experiment_app.predictions.study_models import model_problems
from experiment_app.results.jobs.plan import power_analyses
from experiment_app.studies.recruiters import RECRUITERS
from experiment_app.studies.selection import select
from models_engine import __version__
from models_engine.comparison import METHOD, Power
from models_engine.figures.power import power_table
from models_engine.wording import counted, listed

TO_WRITE = "**To write:**"


def preregistration(study: Study) -> str:
    """Of the protocol that the next participant gets. It uses nobody's answers."""
    selection = select(study)
    nobody = replace(selection, protocol=study.protocol, participants=selection.participants.none())
    analysis, told = Analysis(nobody), Description(study.protocol, FUTURE)
    sections: dict[str, Iterable[str]] = {
        "Protocol": _protocol(study),
        "Hypotheses": [f"{TO_WRITE} what you expect to find, and what would count against it."],
        "Design": [_prose(told.conditions()), _prose(told.stimuli())],
        "Procedure": [_prose(told.trials()), _prose(told.extras())],
        "Measures": map(_text, told.questions()),
        "Sample size": [*_sample(study), *_power(analysis)],
        "Exclusions": [_prose(_exclusions(study, told))],
        "Analysis": [
            _prose(statistics(analysis, FUTURE)),
            f"{TO_WRITE} any other analysis, such as a fit of the parameters or a mixed model.",
        ],
        "The models' predictions": _predictions(analysis),
    }
    parts = [
        f"# Preregistration draft: {_text(study.title)}",
        f"Chaselab {__version__} wrote this from the study's protocol. Complete each part marked "
        "“To write”, and add recruitment, payment and ethical approval.",
    ]
    for title, paragraphs in sections.items():
        if content := list(filter(None, paragraphs)):
            parts += [f"## {title}", *content]
    return "\n\n".join(parts) + "\n"


def _text(text: str) -> str:
    """On one line, and never read as a tag, a link, emphasis or the edge of a table's cell."""
    return re.sub(
        r"[\\|*`]|<(?! )|(?<=\])\(", lambda found: f"\\{found[0]}", " ".join(text.split())
    )


def _prose(sentences: Iterable[str]) -> str:
    return _text(" ".join(sentences))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(_text(str(cell)) for cell in line)} |" for line in lines)


def _protocol(study: Study) -> Iterator[str]:
    version = study.present_version()
    state = f"version {version.number}" if version else "a draft that has not been frozen yet"
    yield (
        f"The protocol is {state}, with the SHA-256 hash `{study.protocol.digest}`. Any change to "
        "its stimuli, wording, timing or rules gives another hash. Register its file too."
    )
    sources = (Source.LIVE, Source.PILOT, Source.IMPORTED)
    counts = {source: study.participants.filter(source=source).count() for source in sources}
    held = [counted(count, f"{source} participant") for source, count in counts.items() if count]
    data = f"data from {listed(held)}" if held else "no data from people"
    yield f"When this was drafted, the study held {data}."


def _sample(study: Study) -> Iterator[str]:
    target, groups = study.protocol.procedure.target, len(study.protocol.groups)
    if target is None:
        yield f"{TO_WRITE} the sample size and the stopping rule. The protocol sets no target."
    else:
        spread = f", spread as evenly as possible over {groups:,} groups" * (groups > 1)
        yield (
            f"The target is {counted(target, 'usable participant')}{spread}. Admission stops while "
            "that many are usable or still taking part, and a place reopens if someone is excluded "
            f"or idle for {counted(study.protocol.procedure.idle_minutes, 'minute')}."
        )


def _power(analysis: Analysis) -> Iterator[str]:
    """The newest stored power analysis of each question, under this design and these models."""
    for question, predictions in analysis.predictions.items():
        jobs = power_analyses(analysis.selection.study, question) if predictions else None
        job = jobs and jobs.filter(status=Job.Status.DONE, result__method=METHOD).first()
        if not (job and job.result):
            continue
        response = job.inputs["response"]
        yield (
            f"A power analysis for “{question}” simulated {job.inputs['runs']:,} studies for each "
            f"sample size and model (response noise {response['noise']:g}, lapse rate "
            f"{response['lapse']:g}, seed {job.inputs['seed']}). The table gives the share of "
            "these simulated studies that had each outcome, with N participants."
        )
        table = power_table(Power.from_dict(job.inputs | {"sizes": job.result["study"]}))
        yield _table(table.header, table.rows)


def _exclusions(study: Study, told: Description) -> Iterator[str]:
    protocol = study.protocol
    yield "Only people who finish will be analysed."
    if any(
        map(protocol.comprehension_questions, {g.condition: g for g in protocol.groups}.values())
    ):
        yield "Anyone who fails the comprehension check twice will be stopped before the trials."
    if RECRUITERS[study.recruiter].id_parameter:
        yield "Repeated runs under one recruiter id will be grounds for exclusion."
    yield from told.exclusions()


def _predictions(analysis: Analysis) -> Iterator[str]:
    if not analysis.models:
        return
    yield "\n".join(f"- {_text(each)}" for each in model_descriptions(analysis))
    yield from map(
        _text, dict.fromkeys(p for cells in analysis.cells for p in model_problems(cells))
    )
    yield (
        "A prediction for a slider, scale or number is on its own scale. For a choice it is the "
        "expected score or, where options have none, the option's probability."
    )
    for cells in analysis.cells:
        question, stimuli = cells.question, cells.stimuli.stimuli
        if not (own := analysis.predictions[question.id]):
            continue
        about = {
            "stimulus": [stimuli[key.stimulus].id for key in cells.keys],
            "agent": [key.agent for key in cells.keys],
            "at": [
                "end" if key.at is None else f"{key.at:g}" for key in cells.keys if question.pauses
            ],
            "option": [key.option for key in cells.keys],
        }
        used = {name: values for name, values in about.items() if any(values)}
        numbers = ([_figure(on_own_scale(question, p)) for p in each] for each in own.values())
        yield f"### {question.id}"
        yield _table([*used, *own], zip(*used.values(), *numbers, strict=True))


def _figure(number: float) -> str:
    return "" if math.isnan(number) else f"{number:z.3f}"
