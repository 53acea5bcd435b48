"""No researcher's page scrolls sideways on a phone."""

from django.contrib.auth.models import User
from django.urls import reverse

from tests.app.addresses import LEAST, Who, build_world

PARTS = ("questionnaire", "condition", "block", "catch-trial")
UNFOLDED_WIDTH = """() => {
  for (const each of document.querySelectorAll("main details")) each.open = true;
  return document.documentElement.scrollWidth;
}"""


def test_every_page_fits_375_pixels(owner_page, owner, owner_client, study, run_jobs):
    clients, url_of = build_world(owner, owner_client, study, run_jobs)
    owner_page.set_viewport_size({"width": 375, "height": 700})
    User.objects.filter(pk=owner.pk).update(is_staff=True, is_superuser=True)
    pages = {name: url_of(name) for name, method in LEAST if method == "get"}
    pages |= {part: reverse("edit-part", args=[study.slug, part]) for part in PARTS}
    pages |= {"accounts": "/admin/auth/user/", "account": f"/admin/auth/user/{owner.pk}/change/"}
    widths = {}
    for name, url in pages.items():
        reply = clients[Who.OWNER].get(url)
        if reply.status_code == 200 and reply["Content-Type"].startswith("text/html"):
            owner_page.goto(url)
            widths[name] = owner_page.evaluate(UNFOLDED_WIDTH)
    assert {"home", "results", "bonuses", "lab-set", "recording", "account", *PARTS} <= set(widths)
    assert {name: width for name, width in widths.items() if width > 375} == {}
