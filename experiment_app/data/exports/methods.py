"""A methods paragraph that says only what the study's records support."""

from collections import Counter

from experiment_app.data.exports.differences import PAPER, differences_from_paper
from experiment_app.models import Participant, Source
from experiment_app.participation.exclusion import CHOPPY_GAP_MS
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.built_in import ORIGINAL
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection
from models_engine import __version__
from models_engine.comparison import Report
from models_engine.planning import PAPER_PARAMETERS, StimulusSet, builtin_stimuli
from models_engine.tables import counted


def methods(selection: Selection, report: Report) -> str:
    sentences = [*_people(selection, report), *_stimuli(selection.protocol.stimulus_set)]
    if selection.source in (Source.LIVE, Source.PILOT):
        procedures = {
            v.number: " ".join([*_procedure(v.protocol), *differences_from_paper(v.protocol)])
            for v in selection.versions
        }
        if len(set(procedures.values())) == 1:
            sentences.append(procedures.popitem()[1])
        else:
            sentences += [f"Protocol version {n}: {text}" for n, text in procedures.items()]
    return " ".join([*sentences, *_analysis(), report.verdict])


def _people(selection: Selection, report: Report) -> list[str]:
    study, source = selection.study, selection.source
    everyone = study.participants.filter(source=source, version__in=selection.versions)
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
    sentences = [
        opening,
        f"The analysis rests on {report.judgments:,} judgments from {report.participants:,} of "
        f"{counted(outcomes.total(), 'participant')}{'; ' * bool(lost)}{', '.join(lost)}.",
    ]
    if everyone.filter(recruiter_id__isnull=False).exclude(recruiter="").exists():
        sentences.append("Repeated runs under one recruiter id were grounds for exclusion.")
    if overruled := everyone.exclude(decision="").count():
        sentences.append(f"A researcher decided on the exclusion or inclusion of {overruled:,}.")
    if others := ", ".join(str(version.number) for version in selection.versions_left_out):
        sentences.append(f"Data on other stimuli (protocol version {others}) are not included.")
    return sentences


def _stimuli(stimuli: StimulusSet) -> list[str]:
    sentences = [f"The stimuli were {counted(len(stimuli), 'clip')} of two agents in a maze."]
    built_in = {(each.maze.rows, each.a, each.b) for each in builtin_stimuli(ORIGINAL)}
    if shared := sum((each.maze.rows, each.a, each.b) in built_in for each in stimuli):
        sentences.append(
            f"{'They' if shared == len(stimuli) else f'Of these, {shared}'} are a reconstruction "
            f"from the prose of {PAPER}, not the original stimuli. Their geometry was chosen so "
            "that model L2 shows the effects that the paper reports."
        )
    return sentences


def _procedure(protocol: Protocol) -> list[str]:
    procedure, rules = protocol.procedure, protocol.exclusion
    sentences = [
        f"Each clip was shown upright and flipped, giving {protocol.trial_count} trials in a "
        f"random order for each person. After {procedure.lead_in_ms} ms at rest the agents moved "
        f"one step every {procedure.step_ms} ms. After one full play, with "
        f"{counted(procedure.max_replays, 'replay')} allowed, participants judged whether each "
        "agent was approaching or avoiding the other, or said that they could not tell. The "
        "agents' colours and the order of the options were counterbalanced between people."
    ]
    extras = {
        "a comprehension check with two tries": protocol.comprehension_questions(),
        "a practice trial": procedure.practice,
        counted(procedure.attention_checks, "attention check"): procedure.attention_checks,
        "a midway break": procedure.midway_break,
    }
    if used := [extra for extra, present in extras.items() if present]:
        sentences.append(f"The session included: {'; '.join(used)}.")
    limits = {
        "more than {} failed attention checks": (
            rules.max_failed_attention if procedure.attention_checks else None
        ),
        f"a picture frozen for over {CHOPPY_GAP_MS} ms in more than {{}}% of trials": (
            rules.max_choppy_percent
        ),
        "the same answer more than {}% of the time": rules.max_same_answer_percent,
        "a median response time below {} ms": rules.min_median_rt_ms or None,
        "evidence of automation (a browser that reported being controlled by a program, or answers "
        "that reached the server faster than the clips play)": rules.automation or None,
    }
    if grounds := [text.format(limit) for text, limit in limits.items() if limit is not None]:
        sentences.append(f"Grounds for exclusion, fixed with the protocol: {'; '.join(grounds)}.")
    return sentences


def _analysis() -> list[str]:
    planner, heuristic = PAPER_PARAMETERS["L2"], PAPER_PARAMETERS["H2"]
    return [
        "Answers were scored 1 (approaching), 0 (avoiding) or 0.5 (can't tell), and averaged "
        "within each person and then across people for each agent in each stimulus.",
        f"Chaselab {__version__} compared these means, by Pearson's r and RMSE, with the models of "
        f"{PAPER} at that paper's parameters (L1 and L2: α = {planner.alpha:g}, "
        f"β = {planner.beta:g}, γ = {planner.gamma:g}; H1 and H2: α = {heuristic.alpha:g}, "
        f"β = {heuristic.beta:g}). The 95% intervals come from a wild bootstrap over participants.",
        "Models were compared only if a Cochran–Mantel–Haenszel test, stratified by participant, "
        "showed that the answers depended on the stimuli (p < .05).",
    ]
