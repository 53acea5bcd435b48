"""Saving a page that was opened before an upgrade added fields to it."""

import re
from html import unescape

from experiment_app.protocol.format_1 import KEYS
from experiment_app.studies.forms.protocol import ProcedureForm
from experiment_app.studies.lifecycle import edit_protocol
from tests.people import open_study


def test_texts_that_the_page_never_had_keep_their_wording(study, owner, owner_client):
    edit_protocol(study, owner, texts={"withdrawing": "Our own."})
    before = study.protocol.texts
    sent = {name: before[name] for name in KEYS["texts"] if name in before} | {
        "consent": "New terms."
    }
    assert owner_client.post(f"/studies/{study.slug}/texts/", sent).status_code == 302
    study.refresh_from_db()
    assert study.protocol.texts == before | {"consent": "New terms."}


def test_a_box_that_the_page_never_had_stays_ticked_and_an_unticked_one_does_not(
    owner, owner_client
):
    study = open_study(owner, automation=True)
    form = ProcedureForm(study, None)
    del form.fields["automation"]
    seen = unescape(re.search('value="(.*)"', form.seen())[1])
    sent = {field.name: field.value() for field in form if field.value() is not None}
    del sent["practice"]
    owner_client.post(f"/studies/{study.slug}/procedure/", sent | {"seen": seen})
    study.refresh_from_db()
    assert (study.protocol.exclusion.automation, study.protocol.procedure.practice) == (True, False)
