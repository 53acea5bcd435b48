"""A methods text that says only what the study's records support."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.prose.design import PAST, Description
from experiment_app.data.prose.differences import differences_from_paper
from experiment_app.data.prose.statistics import model_descriptions, statistics
from experiment_app.models import Participant, RecruiterId, Source
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection
from models_engine.wording import counted, listed


def methods(analysis: Analysis) -> str:
    """A paragraph each on the people, the design, the models, the analysis and what it found."""
    paragraphs = (
        _people(analysis),
        _design(analysis.selection),
        model_descriptions(analysis),
        statistics(analysis, PAST),
        _findings(analysis),
    )
    return "\n\n".join(filter(None, map(" ".join, paragraphs)))


def _design(selection: Selection) -> Iterator[str]:
    yield from Description(selection.protocol, PAST).stimuli()
    if selection.source in (Source.LIVE, Source.PILOT):
        procedures = {
            version.number: _procedure(version.protocol) for version in selection.versions
        }
        if len(set(procedures.values())) == 1:
            yield procedures.popitem()[1]
        else:
            yield from (f"Protocol version {n}: {text}" for n, text in procedures.items())


def _findings(analysis: Analysis) -> Iterator[str]:
    reports = {id: report for id, report in analysis.reports.items() if report.models}
    for id, report in reports.items():
        yield f"For “{id}”: " * (len(reports) > 1) + report.verdict
        if report.signal.found and (fit := analysis.fits.get(id)):
            fitted = "models were" if len(report.models) > 1 else "model was"
            yield f"The {fitted} also fitted by likelihood. {fit['verdict']}"


def _procedure(protocol: Protocol) -> str:
    told = Description(protocol, PAST)
    parts = (told.conditions(), told.trials(), told.questions(), told.extras(), told.exclusions())
    return " ".join([*chain(*parts), *differences_from_paper(protocol)])


def _people(analysis: Analysis) -> list[str]:
    selection = analysis.selection
    study, source = selection.study, selection.source
    everyone = study.participants.filter(source=source, version__in=selection.versions)
    returned = everyone.filter(recruiter_id__status=RecruiterId.Status.RETURNED)
    everyone = everyone.exclude(pk__in=returned)
    outcomes = Counter(
        "excluded" if excluded and status == Participant.Status.FINISHED else status
        for status, excluded in everyone.values_list("status", "excluded")
    )
    if source == Source.SIMULATED:
        origins = " and ".join(sorted(set(everyone.values_list("origin", flat=True))))
        opening = (
            f"These data are {origins}. No person took part; they are no evidence about people."
        )
    elif has_simulated(study, source):
        opening = (
            "These data are simulated, and were imported from a file. No person took part; they "
            "are no evidence about people."
        )
    elif source == Source.IMPORTED:
        opening = (
            "These judgments were collected elsewhere and imported into Chaselab, which has no "
            "record of the consent, the procedure or what was shown."
        )
    else:
        run = "a pilot run" if source == Source.PILOT else "a study"
        opening = f"Participants gave consent and took part in {run} in a web browser."
    reasons = {
        "active": "did not finish",
        "failed_check": "failed the comprehension check",
        "excluded": "finished but did not meet the inclusion criteria",
    }
    lost = [
        f"{outcomes[outcome]:,} {reason}"
        for outcome, reason in reasons.items()
        if outcomes[outcome]
    ]
    by_condition = Counter(selection.participants.values_list("condition", flat=True))
    asked, total = len(selection.protocol.questions), analysis.trial_answers
    answers = counted(total, "judgment")
    if asked > 1:  # the results count each question's judgments apart
        answers = f"{counted(total, 'answer')} to {asked} questions"
    sentences = [
        opening,
        f"The analysis rests on {answers} from "
        f"{by_condition.total():,} of {counted(outcomes.total(), 'participant')}"
        f"{'; ' * bool(lost)}{', '.join(lost)}.",
    ]
    if conditions := selection.protocol.conditions:
        sizes = listed(f"{by_condition[each.id]:,} in {each.id}" for each in conditions)
        sentences.append(f"By condition, those analysed were {sizes}.")
    # An erased run leaves no version, and one that a researcher erased leaves nothing.
    erased = study.withdrawals.exclude(recruiter="").count() if source == Source.LIVE else 0
    if withdrew := erased + returned.count():
        sentences.append(
            f"At least {withdrew:,} more withdrew from the study, and are not included."
        )
    if everyone.filter(recruiter_id__isnull=False).exclude(recruiter="").exists():
        sentences.append("Repeated runs under one recruiter id were grounds for exclusion.")
    if overruled := everyone.exclude(decision="").count():
        sentences.append(f"A researcher decided on the exclusion or inclusion of {overruled:,}.")
    if others := ", ".join(str(version.number) for version in selection.versions_left_out):
        sentences.append(f"Data on other stimuli or questions (version {others}) are not included.")
    return sentences
