"""A real Chromium on the real site, which runs in a thread on the test database."""

import os
import shutil
from pathlib import Path

import pytest
from django.core.handlers.wsgi import WSGIHandler
from playwright.sync_api import sync_playwright

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
DISABLED_FEATURES = [
    # Each new profile would draw an address bar's menus, which costs more than most tests do.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    # This list replaces Playwright's own, which has these.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"),
    *("HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter", "PaintHolding"),
    *("ThirdPartyStoragePartitioning", "AvoidCorsURLLoaderRestartOnRedirect", "OptimizationHints"),
    *("NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch"),
]
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    f"--disable-features={','.join(DISABLED_FEATURES)}",
]
AUDIT = "axe.run({ resultTypes: ['violations'] }).then((results) => results.violations)"


@pytest.fixture(scope="session")
def live_server(live_server):
    """As in production, WhiteNoise serves the static files, and browsers fetch each only once."""
    server = live_server.thread.httpd
    server.set_app(WSGIHandler())
    server.RequestHandlerClass.disable_nagle_algorithm = True  # or most replies wait for 40 ms
    return live_server


@pytest.fixture(scope="package")
def browser(require):
    # The shell is the same engine without a window around it, and opens profiles more cheaply.
    first = os.environ.get("CHROMIUM", "chromium-headless-shell")
    names = [first, "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    require(path, "Chromium: put it on PATH, or set CHROMIUM to its location")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(browser, live_server, transactional_db):
    """Opens pages in separate profiles. A script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def on_console(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(**options):
        options.setdefault("viewport", {"width": 1280, "height": 720})
        context = browser.new_context(base_url=live_server.url, **options)
        context.set_default_timeout(45_000)  # a new checkout compiles Numba's kernels
        context.on("weberror", lambda failure: errors.append(failure.error))
        context.on("console", on_console)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def owner_page(new_page, owner_client, live_server):
    page = new_page()
    session = owner_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return page


@pytest.fixture
def check_page():
    """Asserts that a page does not scroll sideways and has no axe-core violation.

    Without axe-core it checks only the first, and test_page_check.py is skipped to say so.
    """

    def check(page):
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if not AXE.exists():
            return
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        violations = page.evaluate(AUDIT)
        assert [(v["id"], [node["html"] for node in v["nodes"]]) for v in violations] == []

    return check
