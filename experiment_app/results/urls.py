"""Addresses for a study's results and its power analysis."""

from django.urls import path

from experiment_app.results.views import power, results, simulation

urlpatterns = [
    path("studies/<slug:slug>/results/", results.results, name="results"),
    path("studies/<slug:slug>/results/fit/", results.participant_fits, name="fit"),
    path("studies/<slug:slug>/plan/", power.power_analysis, name="plan"),
    path("studies/<slug:slug>/simulate/", simulation.start, name="simulate"),
    path("studies/<slug:slug>/simulate/<uuid:job_id>/", simulation.simulating, name="simulating"),
]
