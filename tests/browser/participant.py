"""Taking part in a study, as a person would."""

from playwright.sync_api import expect

FAST = {"step_ms": 20, "lead_in_ms": 0}
"""Procedure settings under which a clip takes a few frames."""
BRIEF = FAST | {"practice": False, "midway_break": False}
RIGHT_ANSWERS = [
    "No, only through gaps",
    "Exactly where the other is",
    "No, every combination is equally likely",
]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text, timeout=20_000)


def consent(page, study, query=""):
    page.goto(f"/s/{study.link}/{query}")
    press(page, "I agree to take part")
    expect(page.get_by_role("heading", name="Meet the aliens")).to_be_visible()


def begin(page, study, query=""):
    """Go from the link to the first trial."""
    consent(page, study, query)
    reach_first_trial(page, study)


def reach_first_trial(page, study):
    """Go on from the instructions."""
    procedure = study.protocol.procedure
    if procedure.comprehension_check:
        pass_check(page)
    else:
        press(page, "Continue")
    if procedure.practice:
        answer(page)
    press(page, "Continue")


def pass_check(page):
    for option in RIGHT_ANSWERS:
        page.get_by_label(option).check()
    press(page, "Continue")


def fail_check(page):
    for tries in (1, 2):
        expect_heading(page, "Meet the aliens")
        expect(page.get_by_text("one more try")).to_have_count(tries - 1)
        for question in range(len(RIGHT_ANSWERS)):
            page.locator(f"input[name=q{question}]").first.check()
        press(page, "Continue")
    expect_heading(page, "This study is not a good match")


def withdraw(page):
    press(page, "Withdraw")
    press(page, "Erase my data")


def wait_for_offline_copy(page):
    page.evaluate("navigator.serviceWorker.ready")
    while not page.evaluate("caches.match(location.href).then(Boolean)"):
        page.wait_for_timeout(50)


def answer(page, red="approaching", green="avoiding"):
    """Answer the trial on screen, once it allows that."""
    page.wait_for_selector(".trial fieldset:enabled", state="attached")
    page.click(f"input[name=red][value={red}]")
    page.click(f"input[name=green][value={green}]")
    page.click(".trial button.primary")


def expect_trial(page, position):
    expect(page.locator("#progress")).to_contain_text(f"{position} of ")


def answer_trials(page, study, positions, choose=lambda position: ()):
    """`choose` gives the answers for red and green at a position."""
    protocol = study.protocol
    for position in positions:
        expect_trial(page, position)
        answer(page, *choose(position))
        if protocol.procedure.midway_break and position == protocol.trial_count // 2:
            press(page, "Continue")


def completion_code(page):
    return page.locator("#code .token").inner_text()


def take_part(page, study, query=""):
    """Do a whole study that has no attention checks, and return the completion code."""
    begin(page, study, query)
    answer_trials(page, study, range(1, study.protocol.trial_count + 1))
    return completion_code(page)
