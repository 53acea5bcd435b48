"""Addresses for a study's results and its plan."""

from django.urls import path

from experiment_app.results.views import plan, results, simulation

urlpatterns = [
    path("studies/<slug:slug>/results/", results.results, name="results"),
    path("studies/<slug:slug>/results/fit/", results.fit, name="fit"),
    path("studies/<slug:slug>/plan/", plan.plan, name="plan"),
    path("studies/<slug:slug>/simulate/", simulation.simulate, name="simulate"),
    path("studies/<slug:slug>/simulate/<uuid:job_id>/", simulation.simulating, name="simulating"),
]
