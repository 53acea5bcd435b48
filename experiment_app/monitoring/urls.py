"""Addresses for watching a study run."""

from django.urls import include, path

from experiment_app.monitoring.views import participants, payments

one_study = [
    path("", participants.overview, name="study"),
    path("payments/", payments.payments, name="payments"),
    path("payments/prolific/", payments.submissions, name="submissions"),
    path("payments/prolific/erase/", payments.erase_returned, name="erase-returned"),
    path("payments/bonuses/", payments.bonuses, name="bonuses"),
    path("participants/", participants.participants, name="participants"),
    path("participants/release/", participants.release, name="release"),
    path("participants/erase/", participants.clear_source, name="clear-source"),
    path("participants/<int:number>/", participants.participant, name="participant"),
    path("participants/<int:number>/erase/", participants.erase, name="erase"),
]

urlpatterns = [path("studies/<slug:slug>/", include(one_study))]
