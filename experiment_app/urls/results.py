"""Addresses for a study's results and its plan."""

from django.urls import path

from experiment_app.views import results

urlpatterns = [
    path("studies/<slug:slug>/results/", results.results, name="results"),
]
