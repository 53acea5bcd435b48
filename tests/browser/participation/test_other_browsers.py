"""Firefox, and Safari's engine WebKit. Playwright cannot drive the system's, so Selenium does."""

import os
import shutil
import subprocess
from functools import partial

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from experiment_app.models import Participant, Trial
from experiment_app.studies.lifecycle import set_status
from tests.browser.participant import BRIEF, FAST, RIGHT_ANSWERS
from tests.media_files import SLIDER, study_from, video
from tests.people import open_study

BLOCK_ALL_COOKIES = 2


@pytest.fixture
def firefox(require):
    """With cookies blocked, which blocks local storage too."""
    binary, driver = (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    )
    require(binary and driver, "Firefox and geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("-headless")
    options.set_preference("network.cookie.cookieBehavior", BLOCK_ALL_COOKIES)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


@pytest.fixture
def display(require):
    """A virtual screen, because WebKitGTK has no headless mode."""
    require(shutil.which("Xvfb"), "Xvfb on PATH")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def webkit(require, display):
    driver = shutil.which("WebKitWebDriver")
    require(driver, "WebKitWebDriver on PATH, which Debian has in webkit2gtk-driver")
    service = webdriver.WebKitGTKService(driver, env=os.environ | {"DISPLAY": display})
    with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as browser:
        yield browser


@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_studies_complete(engine, request, live_server, transactional_db, owner, tmp_path):
    """Two studies in one test, because starting a browser takes longer than either."""
    browser = request.getfixturevalue(engine)
    complete_social_goals(browser, live_server, owner)
    complete_a_video_study(browser, live_server, owner, tmp_path)


def find_in(browser, xpath):
    return WebDriverWait(browser, 30, 0.05).until(lambda _: browser.find_element(By.XPATH, xpath))


def click_in(browser, *texts):
    for text in texts:
        find_in(browser, f"//*[self::button or self::label][.='{text}']").click()


def complete_a_video_study(browser, live_server, owner, folder):
    find, click = partial(find_in, browser), partial(click_in, browser)
    entries = [{"id": "clip", "kind": "video", "file": "clip.webm"}]
    files = {"clip.webm": video(0.5, "libvpx", "webm")}
    questions = [SLIDER | {"pauses": [0.25]}, {"id": "why", "kind": "text", "text": "Why?"}]
    design = {"questions": questions, "procedure": BRIEF, "exclusion": {"max_choppy_percent": None}}
    study = study_from(folder, entries, files, "--owner=owner", **design)
    set_status(study, study.Status.OPEN, owner)

    browser.get(f"{live_server.url}/s/{study.link}/")
    click("I agree to take part", "Continue", "Continue")
    find("//fieldset[not(@disabled)]//input").click()
    click("Continue")
    find("//fieldset[not(@disabled)]//textarea").send_keys("It did")
    find("//input").send_keys(Keys.END)
    click("Next")
    find("//*[@id='code']")
    trial = Trial.objects.get(participant__study=study)
    assert (trial.numbers, trial.texts) == ("50,100,", {"2": "It did"})


def complete_social_goals(browser, live_server, owner):
    find, click = partial(find_in, browser), partial(click_in, browser)
    study = open_study(owner, **FAST, automation=True)

    def answer(progress):
        find(f"//*[@id='progress'][.='{progress}']")
        for colour, value in [("red", "avoiding"), ("green", "cant_tell")]:
            find(f"//fieldset[not(@disabled)]//input[@name='{colour}'][@value='{value}']").click()
        click("Next")

    browser.get(f"{live_server.url}/s/{study.link}/")
    click("I agree to take part", *RIGHT_ANSWERS, "Continue")
    answer("Practice")
    click("Continue")
    answer("1 of 4")
    find("//*[@id='progress'][.='2 of 4']")
    find("//button[.='Replay'][not(@disabled)]").click()
    browser.refresh()
    answer("2 of 4")
    click("Continue")
    answer("3 of 4")
    find("//*[@id='progress'][.='4 of 4']")
    find("//fieldset[not(@disabled)]")
    webdriver.ActionChains(browser).send_keys("2", "3").perform()
    assert len(browser.find_elements(By.CSS_SELECTOR, ".chosen")) == 2
    assert find("//canvas").size["height"] > 200
    webdriver.ActionChains(browser).send_keys(Keys.RETURN).perform()
    code = find("//*[@id='code']/span").text
    person = Participant.objects.get()
    assert code == person.completion_code
    trials = person.trials.order_by("position").values_list("numbers", "replays")
    assert list(trials) == [("1,2", 0), ("1,2", 1), ("1,2", 0), ("1,2", 0)]
    assert person.automation == ["webdriver"]
