"""A researcher's way from pilot to payment, as docs/running-a-study.md tells it."""

import pytest
from playwright.sync_api import expect

from experiment_app.accounts.administrators import setup_key
from experiment_app.models import Study
from tests.browser.participant import FAST, press, take_part
from tests.people import Visitor, go_quiet, open_study


def open_tab(page, name):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name).click()


def query_of(link):
    return "?" + link.partition("?")[2]


def test_from_pilot_to_payment(owner_page, new_page, owner):
    page, template = owner_page, open_study(owner, **FAST)
    page.goto("/")
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Title").fill("Launch")
    protocol = {
        "name": "p.json",
        "mimeType": "application/json",
        "buffer": template.protocol_json.encode(),
    }
    page.get_by_label("Or replicate").set_input_files(protocol)
    press(page, "Create study")
    pilot_link = page.get_by_role("textbox", name="Pilot link").input_value()
    study = Study.objects.get(slug="launch")
    take_part(new_page(), study, query_of(pilot_link))

    open_tab(page, "Procedure")
    page.get_by_label("Target N").fill("1")
    press(page, "Save")
    open_tab(page, "Recruitment")
    page.get_by_role("link", name="Prolific").click()
    page.get_by_label("Completed: code").fill("C1ABC")
    press(page, "Save and switch")
    link = page.get_by_role("textbox", name="Study link").input_value()
    press(page, "Open study")
    expect(page.locator(".heading .badge")).to_have_text("Open")

    def as_prolific_fills_it(person):
        return query_of(link).replace("{{%PROLIFIC_PID%}}", person).replace("{{%SESSION_ID%}}", "s")

    assert take_part(new_page(), study, as_prolific_fills_it("5f8e05")) == "C1ABC"
    expect(page.locator(".figures dd").first).to_have_text("1 of 1", timeout=15_000)  # no reload
    too_late = new_page()
    too_late.goto(f"/s/{study.link}/{as_prolific_fills_it('6a1b07')}")
    expect(too_late.get_by_role("heading")).to_have_text("This study has enough participants")
    open_tab(page, "Payments")
    expect(page.get_by_label("Prolific ids")).to_have_value("5f8e05")


@pytest.mark.parametrize("width", [1280, 390])
def test_researchers_pages_are_accessible(owner_page, study, worker, check_page, width):
    person = Visitor(study).finished().row
    go_quiet(Visitor(study).enrolled())
    owner_page.set_viewport_size({"width": width, "height": 800})
    tabs = ["", "?source=simulated", "procedure/", "texts/", "recruitment/", "payments/", "team/"]
    tabs += ["participants/", f"participants/{person.pk}/", "stimuli/"]
    for url in ["/", "/new-study/", "/account/password/", "/nowhere/"] + [
        f"/studies/{study.slug}/{tab}" for tab in tabs
    ]:
        owner_page.goto(url)
        expect(owner_page.locator("[data-job]")).to_have_count(0, timeout=60_000)
        owner_page.wait_for_load_state()
        check_page(owner_page)
    expect(owner_page.get_by_role("button", name="Play meet")).to_be_visible()


def test_the_first_account_is_made_from_the_printed_link(page, check_page):
    page.goto("/")
    expect(page.get_by_text("There is no account yet")).to_be_visible()
    check_page(page)
    page.goto(f"/setup/?key={setup_key()}")
    check_page(page)
    page.get_by_label("Username").fill("first")
    for field in page.get_by_label("Password").all():
        field.fill("ten or more letters")
    press(page, "Create account")
    expect(page.get_by_role("heading", name="You have no studies yet")).to_be_visible()
    check_page(page)
