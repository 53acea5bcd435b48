"""Addresses for setting up and running studies."""

from django.urls import include, path

from experiment_app.accounts.views import teams
from experiment_app.monitoring import views as monitoring
from experiment_app.participation import views as participation
from experiment_app.studies.views import protocol, recruitment, studies

one_study = [
    path("", monitoring.overview, name="study"),
    path("status/", studies.change_status, name="study-status"),
    path("copy/", studies.copy, name="study-copy"),
    path("delete/", studies.delete, name="study-delete"),
    path("simulate/", studies.simulate, name="simulate"),
    path("simulate/<uuid:job_id>/", studies.simulating, name="simulating"),
    path("preview/", participation.preview, name="preview"),
    path("procedure/", protocol.procedure, name="procedure"),
    path("texts/", protocol.texts, name="texts"),
    path("texts/preview/", protocol.preview_texts, name="preview-texts"),
    path("stimuli/", protocol.stimuli, name="stimuli"),
    path("protocol.json", protocol.download, name="protocol"),
    path("versions/<int:number>/protocol.json", protocol.download, name="version-protocol"),
    path("recruitment/", recruitment.recruitment, name="recruitment"),
    path("pilot-link/", recruitment.new_pilot_link, name="pilot-link"),
    path("payments/", recruitment.payments, name="payments"),
    path("participants/", monitoring.participants, name="participants"),
    path("participants/release/", monitoring.release, name="release"),
    path("participants/erase/", monitoring.clear_source, name="clear-source"),
    path("participants/<int:number>/", monitoring.participant, name="participant"),
    path("participants/<int:number>/erase/", monitoring.erase, name="erase"),
    path("team/", teams.study_team, name="team"),
]

urlpatterns = [
    path("", studies.home, name="home"),
    path("new-study/", studies.new, name="new-study"),
    path("studies/<slug:slug>/", include(one_study)),
]
