from experiment_app.data.exports.differences import differences_from_paper
from experiment_app.protocol.loading import changed
from experiment_app.protocol.texts import DEFAULT_TEXTS
from experiment_app.studies.lifecycle import default_protocol
from models_engine.planning import builtin_stimuli

PAPER_PROTOCOL = default_protocol(builtin_stimuli("social-goals"))


def test_the_default_study_differs_from_the_paper_only_in_procedure():
    text = " ".join(differences_from_paper(PAPER_PROTOCOL))
    assert "a comprehension check, a practice trial, replays, a break, exclusion rules." in text
    assert "give no hint" in text
    assert "the stimuli were not" not in text


def test_the_differences_follow_the_settings_and_quote_added_wording(study):
    hint = "Many look alike, so watch where the gaps are."
    texts = {
        "ready": DEFAULT_TEXTS["ready"].replace("next.", f"next. {hint}"),
        "story": "Zwei Punkte.",
        "avoiding": "Fleeing",
        "break": "Never shown.",
        "consent": DEFAULT_TEXTS["consent"].rsplit("\n\n", 1)[0],
    }
    procedure = {"max_replays": 0, "practice": False, "midway_break": False, "language": "de"}
    rules = {"max_choppy_percent": None, "automation": False}
    protocol = changed(study.protocol, texts=texts, procedure=procedure, exclusion=rules)
    text = " ".join(differences_from_paper(protocol))
    assert "the stimuli were not that paper's" in text
    assert "following: an animated example, a comprehension check. " in text
    assert "“de”" in text
    assert text.endswith(
        "story: the cover story was rewritten (see the protocol file); "
        f"the page before the trials added “{hint}”; the option “Avoiding” read “Fleeing”."
    )
