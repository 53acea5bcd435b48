"""What a job's progress bar says while no worker takes the job."""

import pytest
from playwright.sync_api import expect

from experiment_app.lab.jobs import design
from experiment_app.models import Job
from tests.browser.participant import press


@pytest.fixture
def status(owner_page, owner):
    job = design.start(owner, "L1", "L2", count=1, anchors=0, seed=1)
    owner_page.goto(f"/lab/search/{job.pk}/")
    expect(owner_page.locator(".job progress")).to_have_attribute("value", "0")  # after a reply
    return owner_page.locator(".job [role=status]")


def test_a_waiting_job_says_so_and_a_cancellation_outlasts_a_lost_connection(owner_page, status):
    expect(status).to_have_text("Waiting for its turn…")
    owner_page.context.set_offline(True)
    press(owner_page, "Cancel")
    expect(status).to_contain_text("There was no reply from the server.")
    owner_page.context.set_offline(False)
    expect(status).to_have_text("Cancelled.")


def test_a_job_that_was_deleted_is_not_waited_for(status):
    Job.objects.all().delete()
    expect(status).to_contain_text("This work no longer exists")
