from experiment_app.data.prose.differences import differences_from_paper
from experiment_app.protocol.loading import changed
from models_engine.planning import builtin_stimuli
from tests.people import default_protocol

PAPER_PROTOCOL = default_protocol(builtin_stimuli("social-goals"))


def test_the_default_study_differs_from_the_paper_only_in_procedure():
    text = " ".join(differences_from_paper(PAPER_PROTOCOL))
    assert "a comprehension check, a practice trial, replays, a break, exclusion rules." in text
    assert "give no hint" in text
    assert "the stimuli were not" not in text


def test_the_differences_follow_the_settings_and_quote_added_wording(study):
    hint = "Many look alike, so watch where the gaps are."
    texts = study.protocol.texts | {
        "ready": study.protocol.texts["ready"].replace("next.", f"next. {hint}"),
        "story": "Zwei Punkte.",
        "break": "Never shown.",
        "consent": study.protocol.texts["consent"].rsplit("\n\n", 1)[0],
    }
    question = study.protocol.questions[0].model_dump()
    question["options"][1]["label"] = "Fleeing"
    procedure = {"max_replays": 0, "practice": False, "midway_break": False, "language": "de"}
    rules = {"max_choppy_percent": None, "automation": False}
    protocol = changed(
        study.protocol, texts=texts, questions=[question], procedure=procedure, exclusion=rules
    )
    text = " ".join(differences_from_paper(protocol))
    assert "the stimuli were not that paper's" in text
    assert "following: an animated example, a comprehension check. " in text
    assert "“de”" in text
    assert text.endswith(
        "story: the cover story was rewritten (see the protocol file); "
        f"the page before the trials added “{hint}”; the option “Avoiding” read “Fleeing”."
    )


def test_a_changed_design_is_named_and_another_question_does_not_follow_the_paper(study):
    blocks = [{"id": "main", "order": "fixed"}]
    other = changed(study.protocol, counterbalance={"colours": True}, blocks=blocks)
    text = " ".join(differences_from_paper(other))
    assert "no clip was shown flipped; people did not each see all the clips in one random" in text
    assert "balanced between people and option order was the same for everyone" in text
    slider = {"id": "goal", "kind": "slider", "text": "Approaching?", "hypothesis": "approach"}
    assert differences_from_paper(changed(study.protocol, questions=[slider])) == []
