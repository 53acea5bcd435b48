"""Playwright cannot drive a system Firefox, so Selenium does."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from experiment_app.models import Participant
from tests.browser.participant import FAST, RIGHT_ANSWERS
from tests.people import open_study

BLOCK_ALL_COOKIES = 2


@pytest.fixture
def firefox(require):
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


def test_the_study_completes_in_firefox_with_cookies_blocked(firefox, live_server, owner):
    study = open_study(owner, **FAST)

    def find(xpath):
        return WebDriverWait(firefox, 30, 0.05).until(
            lambda _: firefox.find_element(By.XPATH, xpath)
        )

    def click(*texts):
        for text in texts:
            find(f"//*[self::button or self::label][.='{text}']").click()

    def answer(progress):
        find(f"//*[@id='progress'][.='{progress}']")
        for colour, value in [("red", "avoiding"), ("green", "cant_tell")]:
            find(f"//fieldset[not(@disabled)]//input[@name='{colour}'][@value='{value}']").click()
        click("Next")

    firefox.get(f"{live_server.url}/s/{study.slug}/")
    click("I agree to take part", *RIGHT_ANSWERS, "Continue")
    answer("Practice")
    click("Continue")
    answer("1 of 4")
    firefox.refresh()
    answer("2 of 4")
    click("Continue")
    answer("3 of 4")
    answer("4 of 4")
    code = find("//*[@id='code']/span").text
    person = Participant.objects.get()
    assert code == person.completion_code
    assert list(person.trials.values_list("a", "b")) == [(1, 2)] * 4
