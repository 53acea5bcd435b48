"""Typing is not lost by pressing another button."""

from experiment_app.models import Study
from experiment_app.studies.lifecycle import create_study


def test_opening_a_study_warns_about_an_unsaved_consent_text(owner_page, owner, study):
    draft, page, dialogs = create_study("Draft", study.protocol, owner), owner_page, []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.dismiss()))
    page.goto(f"/studies/{draft.slug}/texts/")
    consent = page.locator("[name=consent]")
    consent.click()
    consent.fill("Approved by the board.")
    with page.expect_event("dialog"):
        page.get_by_role("button", name="Open study").click(no_wait_after=True)
    assert consent.input_value() == "Approved by the board."
    assert Study.objects.get(pk=draft.pk).status == "draft"

    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("Saved.", exact=True).wait_for()
    page.get_by_role("button", name="Open study").click()
    page.get_by_role("button", name="Pause").wait_for()
    assert dialogs == ["beforeunload"]
    assert Study.objects.get(pk=draft.pk).protocol.texts["consent"] == "Approved by the board."
