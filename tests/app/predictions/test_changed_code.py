"""A model's files may be edited while the server runs."""

from experiment_app.predictions.jobs import predict


def test_a_worker_with_other_code_than_the_page_asks_for_a_restart(study, run_jobs, monkeypatch):
    cells = list(study.protocol.cells.values())
    with monkeypatch.context() as patch:
        patch.setattr("experiment_app.predictions.cache.fingerprint", lambda model: "as it was")
        stale = predict.start(cells, None, study.team_id)
    run_jobs()
    fresh = predict.start(cells, None, study.team_id)
    run_jobs()
    for job in (stale, fresh):
        job.refresh_from_db()
    assert (stale.status, fresh.status) == ("failed", "done")
    assert "Restart it" in stale.error
