"""Settling with Prolific, in a browser."""

from playwright.sync_api import expect

from experiment_app.studies.recruitment import set_recruitment
from tests.people import Visitor

FILE = b"""Submission id,Participant id,Status,Completion code,Age
s-kept,kept,AWAITING REVIEW,NOCODE,34
s-left,left,RETURNED,,CONSENT_REVOKED
s-absent,absent,AWAITING REVIEW,DONE1,40
"""


def test_from_prolifics_file_to_a_paid_bonus(owner_page, study, owner, check_page):
    set_recruitment(study, "prolific", {}, owner)
    for name in ("kept", "left"):
        Visitor(study, recruiter_id=name, recruiter_session=f"s-{name}").finished()
    page = owner_page
    page.goto(f"/studies/{study.slug}/payments/")
    page.get_by_role("link", name="Prolific’s submissions").click()
    file = {"name": "export.csv", "mimeType": "text/csv", "buffer": FILE}
    page.get_by_label("Prolific’s file").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Entered no code, but finished.")).to_be_visible()
    check_page(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase the 1 who returned").click()
    expect(page.get_by_text("1 participant erased.")).to_be_visible()

    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_role("link", name="Bonuses").click()
    page.get_by_label("Bonus for each person").fill("0.75")
    page.get_by_role("button", name="Make the list").click()
    expect(page.get_by_label("Paste this into")).to_have_value("kept,0.75")
    check_page(page)
    page.get_by_role("button", name="I have paid this list").click()
    expect(page.get_by_text("1 has had a bonus.")).to_be_visible()
