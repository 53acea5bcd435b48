"""Addresses for a study's results, its models and its power analysis."""

from django.urls import include, path

from experiment_app.results.views import fits, models, power, questionnaires, results, simulation

one_study = [
    path("results/", results.results, name="results"),
    path("results/scene/", results.scene, name="results-scene"),
    path("results/figure/", results.figure, name="results-figure"),
    path("results/questionnaires/", questionnaires.questionnaires, name="questionnaire-results"),
    path("results/texts/", questionnaires.free_text, name="free-text"),
    path("results/fit/", fits.participant_fits, name="fit"),
    path("models/", models.models, name="models"),
    path("models/remove/", models.remove, name="remove-model"),
    path("models/predictions.csv", models.blank_file, name="blank-predictions"),
    path("plan/", power.power_analysis, name="plan"),
    path("simulate/", simulation.start, name="simulate"),
    path("simulate/<uuid:job_id>/", simulation.simulating, name="simulating"),
]

urlpatterns = [path("studies/<slug:slug>/", include(one_study))]
