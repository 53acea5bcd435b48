"""No researcher's page scrolls sideways on a phone."""

from tests.app.addresses import LEAST, Who, build_world

UNFOLDED_WIDTH = """() => {
  for (const each of document.querySelectorAll("main details")) each.open = true;
  return document.documentElement.scrollWidth;
}"""


def test_every_page_fits_375_pixels(owner_page, owner, owner_client, study, run_jobs):
    clients, url_of = build_world(owner, owner_client, study, run_jobs)
    owner_page.set_viewport_size({"width": 375, "height": 700})
    widths = {}
    for name in [name for name, method in LEAST if method == "get"]:
        reply = clients[Who.OWNER].get(url_of(name))
        if reply.status_code == 200 and reply["Content-Type"].startswith("text/html"):
            owner_page.goto(url_of(name))
            widths[name] = owner_page.evaluate(UNFOLDED_WIDTH)
    assert {"home", "design", "results", "bonuses", "lab-set", "recording"} <= widths.keys()
    assert {name: width for name, width in widths.items() if width > 375} == {}
