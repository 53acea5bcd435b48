"""Every address. Saving comes first, because it is resolved far more often than the rest."""

from django.contrib import admin
from django.urls import path, re_path

from experiment_app.accounts import urls as accounts
from experiment_app.data import urls as data
from experiment_app.downloads import videos
from experiment_app.hosting.health import health
from experiment_app.jobs import api as jobs
from experiment_app.lab import urls as lab
from experiment_app.monitoring import urls as monitoring
from experiment_app.participation import urls as participation
from experiment_app.recordings import urls as recordings
from experiment_app.results import urls as results
from experiment_app.studies import urls as studies

handler404 = "experiment_app.web.refusals.not_found"
handler500 = "experiment_app.web.refusals.failed"

urlpatterns = [
    *participation.urlpatterns,
    *studies.urlpatterns,
    *monitoring.urlpatterns,
    *accounts.urlpatterns,
    *data.urlpatterns,
    *lab.urlpatterns,
    *recordings.urlpatterns,
    *results.urlpatterns,
    path("videos/", videos.as_mp4, name="video"),
    path("api/jobs/<uuid:job_id>", jobs.job, name="job"),
    re_path(r"^health/?\Z", health, name="health"),
    path("admin/", admin.site.urls),
]
