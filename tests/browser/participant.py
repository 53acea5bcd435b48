"""Taking part in a study, as a person would."""

from playwright.sync_api import expect

from experiment_app.studies.lifecycle import edit_protocol

FAST = {"step_ms": 20, "lead_in_ms": 0}
"""Procedure settings under which a clip takes a few frames."""
BRIEF = FAST | {"practice": False, "midway_break": False}
NO_RULES = {"automation": False, "max_choppy_percent": None}
RIGHT_ANSWERS = [
    "No, only through gaps",
    "Exactly where the other is",
    "No, every combination is equally likely",
]

WAIT_FOR = """([selector, text]) => new Promise((resolve, reject) => {
    const look = () => [...document.querySelectorAll(selector)].some(
        (found) => found.textContent.startsWith(text)) && resolve(watcher.disconnect());
    const watcher = new MutationObserver(look);
    watcher.observe(document, { subtree: true, childList: true, attributes: true });
    setTimeout(() => reject(`No ${selector} ${text} in: ${document.body.innerText}`), 45000);
    look();
})"""
CENTRES = """(selectors) => selectors.map((selector) => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    const centre = [x + width / 2, y + height / 2];
    return document.elementFromPoint(...centre)?.matches(selector) ? centre : null;
})"""


def wait_for(page, selector, text=""):
    """Playwright's own waits poll, up to half a second apart. This one ends at once."""
    page.evaluate(WAIT_FOR, [selector, text])


def unlocked(page):
    wait_for(page, ".trial fieldset:enabled")


def click(page, *selectors):
    """Real clicks on things that stay in place, without the frames that Playwright waits for."""
    centres = page.evaluate(CENTRES, selectors)
    for selector, centre in zip(selectors, centres, strict=True):
        page.mouse.click(*centre) if all(centres) else page.click(selector)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text, timeout=20_000)


def consent(page, study, query=""):
    page.goto(f"/s/{study.link}/{query}")
    press(page, "I agree to take part")
    wait_for(page, "h1", "Meet the aliens")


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
    wait_for(page, "input[name=q0]")
    click(page, *(f"input[name=q{n}][value='{option}']" for n, option in enumerate((1, 2, 1))))
    press(page, "Continue")


def fail_check(page):
    for tries in (1, 2):
        expect_heading(page, "Meet the aliens")
        expect(page.get_by_text("one more try")).to_have_count(tries - 1)
        click(page, *(f"input[name=q{question}]" for question in range(len(RIGHT_ANSWERS))))
        press(page, "Continue")
    expect_heading(page, "This study is not a good match")


def withdraw(page):
    press(page, "Withdraw")
    press(page, "Erase my data")


def come_online(page):
    """Tell the page that the network is back, so that it tries again without waiting."""
    page.evaluate("dispatchEvent(new Event('online'))")


def wait_for_offline_copy(page):
    page.evaluate("navigator.serviceWorker.ready")
    while not page.evaluate("caches.match(location.href).then(Boolean)"):
        page.wait_for_timeout(50)


def answer(page, red="approaching", green="avoiding"):
    """Answer the trial on screen, once it allows that."""
    unlocked(page)
    options = f"input[name=red][value={red}]", f"input[name=green][value={green}]"
    click(page, *options, ".trial button.primary")


def expect_trial(page, position):
    wait_for(page, "#progress", f"{position} of ")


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


def without_playback_check(study, owner):
    """The check plays the example, which takes long in a study with slow steps."""
    edit_protocol(study, owner, exclusion=NO_RULES)
    return study


def reword_options(study, owner, **labels):
    [question] = study.protocol.model_dump()["questions"]
    for option in question["options"]:
        option["label"] = labels.get(option["id"], option["label"])
    edit_protocol(study, owner, questions=[question])
