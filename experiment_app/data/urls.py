"""Addresses for bringing data in and taking them away."""

from django.urls import path

from experiment_app.data import api, views

urlpatterns = [
    path("studies/<slug:slug>/data/", views.data, name="data"),
    path("studies/<slug:slug>/data/import/", views.import_file, name="import"),
    path("studies/<slug:slug>/data/import/dismiss/", views.dismiss_imports, name="dismiss-imports"),
    path("studies/<slug:slug>/data/payments.csv", views.payments, name="payments-csv"),
    path(
        "studies/<slug:slug>/data/workbook/<uuid:job_id>/", views.stored_workbook, name="workbook"
    ),
    path("studies/<slug:slug>/data/<str:file>", views.download, name="download"),
    path("api/v1/studies", api.StudiesView.as_view(), name="api-studies"),
    path("api/v1/studies/<slug:slug>", api.StudyView.as_view(), name="api-study"),
    path("api/v1/studies/<slug:slug>/results", api.ResultsView.as_view(), name="api-results"),
    path(
        "api/v1/studies/<slug:slug>/tables/<slug:name>.csv",
        api.TableView.as_view(),
        name="api-table",
    ),
    path("api/v1/schema", api.SchemaView.as_view(), name="api-schema"),
]
