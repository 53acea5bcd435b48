"""Summarising the answers to one question, or to all of a study's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from models_engine.comparison.agreement import Comparison
from models_engine.comparison.cells import Cell, CellMeans, list_cells
from models_engine.comparison.coding import questionnaire_cells, scale_ends
from models_engine.comparison.conditions import contrasts, person_means
from models_engine.comparison.distributions import Histogram
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Mask
from models_engine.comparison.reliability import krippendorff_alpha
from models_engine.comparison.resampling import t_critical
from models_engine.comparison.responses import GOAL_QUESTION
from models_engine.comparison.summaries import (
    ConditionSummary,
    Reliability,
    Sample,
    Summary,
    TextAnswer,
    TimeCourse,
)
from models_engine.questions import Cells, Choice, Question, Text
from models_engine.stimuli import StimulusSet
from models_engine.wording import counted, listed

if TYPE_CHECKING:
    import polars as pl


def summarise(
    table: Any,
    stimuli: StimulusSet | None,
    question: Question | Mapping[str, Any] = GOAL_QUESTION,
    conditions: Sequence[str] = (),
    seed: int = 0,
) -> Summary:
    """Summarise one question of a table with `answers.COLUMNS`, or of a frame.

    A frame is read as by `Judgments.from_frame`.
    `stimuli` is None for a questionnaire's question. `conditions` are the study's, in order. To
    allow for the tests of a study's other questions too, use `summarise_all`.
    """
    from models_engine.comparison.frame_reading import as_question, is_table, read_frame

    question = as_question(question)
    if not is_table(table):
        table = read_frame(table, stimuli, question)
    own = table["stimulus"].filter(table["question"] == question.id)
    if stimuli is None or 0 < own.null_count() == len(own):
        [summary] = summarise_all(table, [], [question], conditions, seed)
    else:
        judgments = Judgments.from_table(table, Cells(stimuli, question))
        [summary] = summarise_all(table, [judgments], [], conditions, seed)
    return summary


def summarise_all(
    table: "pl.DataFrame",
    trials: Sequence[Judgments],
    questionnaire: Sequence[Question] = (),
    conditions: Sequence[str] = (),
    seed: int = 0,
) -> list[Summary]:
    """Summarise a study: the table's `Judgments` for each trial question, and its questionnaires.

    All the contrasts together are tested at 5%. The trials' questions share half of that and the
    questionnaires' the other half, so that a long questionnaire costs the main question little.
    """
    pages = table.filter(table["stimulus"].is_null()) if questionnaire else table
    asked_once = [Judgments.from_table(pages, questionnaire_cells(q)) for q in questionnaire]
    tested = [sum(map(_is_contrasted, each)) for each in (trials, asked_once)]
    shares = [1 / max(count * sum(map(bool, tested)), 1) for count in tested]
    return [
        *(_summary(each, table, conditions, False, shares[0], seed) for each in trials),
        *(_summary(each, pages, conditions, True, shares[1], seed) for each in asked_once),
    ]


def _is_contrasted(judgments: Judgments) -> bool:
    return len(judgments.conditions) > 1 and not isinstance(judgments.question, Text)


def _summary(
    judgments: Judgments,
    table: "pl.DataFrame",
    order: Sequence[str],
    in_questionnaire: bool,
    share: float,
    seed: int,
) -> Summary:
    question, comparison = judgments.question, Comparison(judgments, {}, seed)
    names = [name for name in dict.fromkeys([*order, *judgments.conditions]) if name]
    groups = {name: judgments.conditions[name] for name in names if name in judgments.conditions}
    histogram, (low, high) = Histogram(question, judgments.value), scale_ends(question)

    def described(sample: CellMeans) -> dict[str, Any]:
        return vars(_sample(judgments, sample, histogram, in_questionnaire))

    everyone = described(comparison.sample)
    conditions = [
        ConditionSummary(**described(CellMeans(judgments, people=who)), condition=name)
        for name, who in (groups.items() if len(names) > 1 else ())
    ]
    courses = [("", everyone["cells"]), *((each.condition, each.cells) for each in conditions)]
    return Summary(
        **everyone,
        question=question.id,
        kind=question.kind,
        text=question.text,
        simulated=judgments.simulated,
        private=question.private,
        in_questionnaire=in_questionnaire,
        scale=(low, high) if question.is_scored or isinstance(question, Choice) else None,
        reliability=_reliability(comparison, in_questionnaire),
        time_courses=[c for each in courses for c in _time_courses(judgments.cells, *each)],
        conditions=conditions,
        contrasts=contrasts(judgments, groups, high - low, share)
        if _is_contrasted(judgments)
        else [],
        texts=_texts(table, judgments.cells),
        notes=list(_notes(judgments, names, conditions)),
        design=judgments.cells,
    )


def _sample(
    judgments: Judgments, sample: CellMeans, histogram: Histogram, in_questionnaire: bool
) -> Sample:
    low, high = ends = scale_ends(judgments.question)
    has_means = judgments.width == 1 and not isinstance(judgments.question, Text)
    means = low + (high - low) * person_means(sample) if has_means else np.zeros(0)
    mean = float(means.mean()) if means.size else None
    sd = se = interval = None
    if mean is not None and len(means) > 1:
        sd = float(means.std(ddof=1))
        se = sd / len(means) ** 0.5
        margin = t_critical(len(means)) * se
        interval = (mean - margin, mean + margin)
    answers: Mask | slice = slice(None) if sample.people.all() else sample.people[judgments.person]
    distribution = histogram.bins(answers)
    return Sample(
        participants=sample.size,
        answers=sum(each.count for each in distribution),
        mean=mean,
        se=se,
        interval=interval,
        sd=sd,
        median=float(np.median(means)) if means.size else None,
        distribution=distribution,
        cells=[] if in_questionnaire else list_cells(judgments, sample, ends=ends),
    )


def _reliability(comparison: Comparison, in_questionnaire: bool) -> Reliability:
    judgments, sample = comparison.judgments, comparison.sample
    if isinstance(judgments.question, Text):
        return Reliability("Free text has no reliability until someone has coded it.")
    if in_questionnaire:
        return Reliability("It is asked once and about no stimulus, so it has no reliability.")
    if not comparison.signal.found or comparison.reliability is None:
        return Reliability(comparison.signal.text)
    alpha = krippendorff_alpha(sample, np.flatnonzero(sample.judged) % judgments.width)
    text = f"The means have a split-half reliability of {comparison.reliability:.2f}"
    if alpha is not None:
        text += f", and single people agree at Krippendorff’s α = {alpha:z.2f}"
    return Reliability(f"{text}.", comparison.reliability, comparison.noise_ceiling, alpha)


def _time_courses(cells: Cells, condition: str, described: Iterable[Cell]) -> Iterator[TimeCourse]:
    courses = defaultdict(list)
    for cell in described:
        courses[cell.stimulus, cell.agent, cell.option].append(cell)
    for (name, agent, option), points in courses.items():
        if points[0].at is None or all(point.mean is None for point in points):
            continue
        stimulus = cells.stimuli.stimuli[cells.stimuli.index[name]]
        yield TimeCourse(
            name,
            agent,
            option,
            condition,
            unit=stimulus.time_unit,
            times=[stimulus.length if point.at is None else point.at for point in points],
            at=[point.at for point in points],
            means=[point.mean for point in points],
            errors=[point.se for point in points],
            n=[point.n for point in points],
        )


def _texts(table: "pl.DataFrame", cells: Cells) -> list[TextAnswer]:
    if cells.question.private or not isinstance(cells.question, Text):
        return []
    rows = table.filter((table["question"] == cells.question.id) & table["text"].is_not_null())
    return [
        TextAnswer(text, condition or "", cells.stimuli.stimuli[stimulus or 0].id, agent or "", at)
        for text, condition, stimulus, agent, at in rows.select(
            "text", "condition", "stimulus", "agent", "at"
        ).iter_rows()
    ]


def _notes(
    judgments: Judgments, names: list[str], conditions: list[ConditionSummary]
) -> Iterator[str]:
    if not judgments.participants:
        yield "Nobody has answered it yet."
    if not judgments.participants or len(names) < 2:
        return
    if absent := [name for name in names if name not in judgments.conditions]:
        yield f"Nobody in {listed(absent, 'or')} answered it, so there is no contrast with that."
    if unplaced := judgments.participants - sum(each.participants for each in conditions):
        yield f"The contrasts leave out {counted(unplaced, 'participant')} of unknown condition."
    judged = [{n for n, cell in enumerate(each.cells) if cell.n} for each in conditions]
    if _is_contrasted(judgments) and any(each != judged[0] for each in judged):
        yield (
            "The conditions did not all judge the same stimuli. A contrast uses those that both "
            "judged, if there are any, so it may not equal the difference between their means."
        )
