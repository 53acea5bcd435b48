"""Addresses that participants use."""

from django.urls import path

from experiment_app.participation import api, previews, views

urlpatterns = [
    path("api/run/trials/<int:position>", api.TrialView.as_view(), name="run-trial"),
    path("api/run/pages/<slug:id>", api.PageView.as_view(), name="run-page"),
    path("api/run/attention/<int:number>", api.AttentionView.as_view(), name="run-attention"),
    path(
        "api/run/comprehension/<int:number>",
        api.ComprehensionView.as_view(),
        name="run-comprehension",
    ),
    path("api/run/departure", api.DepartureView.as_view(), name="run-departure"),
    path("api/run", api.RunView.as_view(), name="run"),
    path("api/join/<slug:link>/visit", api.VisitView.as_view(), name="visit"),
    path("api/join/<slug:link>/enrol", api.EnrolView.as_view(), name="enrol"),
    path("s/offline-worker.js", views.offline_worker, name="offline-worker"),
    path("s/<slug:link>/", views.participate, name="participate"),
    path("s/<slug:link>/erase/", views.withdraw, name="withdraw"),
    path("studies/<slug:slug>/preview/", views.preview, name="preview"),
    path("studies/<slug:slug>/preview/<slug:part>/", previews.preview_part, name="preview-part"),
]
