"""Watching a study, and finding people in it."""

from playwright.sync_api import expect

from tests.app.monitoring.test_monitoring import OVERVIEW, SEARCH, add_people
from tests.browser.participant import press
from tests.people import Visitor


def active(page):
    return page.locator(".figures dd").nth(1)


def refresh(page, expected):
    """Let the page's clock run on until it shows that many active people."""
    page.clock.fast_forward(5000)
    expect(active(page)).to_have_text(expected, timeout=15_000)


def test_the_overview_goes_on_updating_after_a_click_in_a_table(owner_page, study):
    page, first = owner_page, Visitor(study).enrolled().row
    page.set_viewport_size({"width": 390, "height": 700})
    page.clock.install()
    page.goto(OVERVIEW)
    table = page.get_by_role("group", name="Participants")
    table.get_by_text("State").click()
    table.evaluate("(box) => { box.scrollLeft = 90; }")
    Visitor(study).enrolled()
    refresh(page, "2")
    expect(table).to_be_focused()
    assert table.evaluate("(box) => box.scrollLeft") == 90

    link = page.get_by_role("link", name=first.label)
    link.focus()
    Visitor(study).enrolled()
    refresh(page, "3")
    expect(link).to_be_focused()


def test_the_overview_says_when_it_cannot_update(owner_page, study):
    page = owner_page
    page.clock.install()
    page.goto(OVERVIEW)
    notice = page.get_by_text("These figures were last updated")
    page.context.set_offline(True)
    page.clock.fast_forward(5000)
    expect(notice).to_be_visible(timeout=15_000)
    page.context.set_offline(False)
    Visitor(study).enrolled()
    refresh(page, "1")
    expect(notice).to_be_hidden()


def test_a_search_keeps_its_query_on_every_page_and_out_of_the_address(
    owner_page, study, check_page
):
    page = owner_page
    add_people(study, [f"A{n}" for n in range(53)], "live", completion_code="C1ABC")
    add_people(study, [f"B{n}" for n in range(9)], "live")
    page.goto(SEARCH)
    page.get_by_label("Find by").fill("c1abc")
    press(page, "Find")
    press(page, "Next")
    expect(page.locator("tbody a")).to_have_text(["A2", "A1", "A0"])
    expect(page.get_by_role("heading", name="53 found")).to_be_visible()
    assert "c1abc" not in page.url
    check_page(page)
    press(page, "Find")
    expect(page.get_by_text("Page 1 of 2")).to_be_visible()
