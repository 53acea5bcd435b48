"""The accessibility check that the other browser tests apply to their pages."""

import pytest

from tests.browser.conftest import AXE


def test_pages_are_checked_for_accessibility(require, page, check_page):
    require(AXE.exists(), "axe-core, without which no page's accessibility is checked: `npm ci`")
    page.goto("/sign-in/")
    check_page(page)
    page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    with pytest.raises(AssertionError, match="label"):
        check_page(page)
