"""Every address. Saving comes first, because it is resolved far more often than the rest."""

from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import path, re_path, reverse_lazy

from experiment_app.api import jobs
from experiment_app.hosting.health import health
from experiment_app.urls import data, lab, participation, recordings, results, studies
from experiment_app.views import accounts

handler404 = "experiment_app.hosting.refusals.not_found"
handler500 = "experiment_app.hosting.refusals.failed"

urlpatterns = [
    *participation.urlpatterns,
    *studies.urlpatterns,
    *data.urlpatterns,
    *lab.urlpatterns,
    *recordings.urlpatterns,
    *results.urlpatterns,
    path("api/jobs/<uuid:job_id>", jobs.job, name="job"),
    re_path(r"^health/?\Z", health, name="health"),
    path("setup/", accounts.setup, name="setup"),
    path("sign-in/", accounts.SignInView.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path(
        "account/password/",
        auth.PasswordChangeView.as_view(
            template_name="registration/password.html", success_url=reverse_lazy("home")
        ),
        name="password",
    ),
    path("admin/", admin.site.urls),
]
