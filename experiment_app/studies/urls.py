"""Addresses for setting up studies."""

from django.urls import include, path

from experiment_app.studies.views import (
    building,
    home,
    protocol,
    public,
    recruitment,
    stimuli,
    studies,
)

one_study = [
    path("status/", studies.change_status, name="study-status"),
    path("copy/", studies.copy, name="study-copy"),
    path("delete/", studies.delete, name="study-delete"),
    path("procedure/", protocol.procedure, name="procedure"),
    path("texts/", protocol.texts, name="texts"),
    path("texts/preview/", protocol.preview_texts, name="preview-texts"),
    path("stimuli/", stimuli.stimuli, name="stimuli"),
    path("stimuli/ticked/", stimuli.change_ticked, name="ticked-stimuli"),
    path("questions/", building.questions, name="questions"),
    path("design/", building.design, name="design"),
    path("edit/<slug:part>/", building.edit_part, name="edit-part"),
    path("edit/<slug:part>/arrange/", building.arrange, name="arrange-part"),
    path("protocol.json", protocol.download, name="protocol"),
    path("versions/<int:number>/protocol.json", protocol.download, name="version-protocol"),
    path("protocol.zip", protocol.download_with_media, name="protocol-zip"),
    path("versions/<int:number>/protocol.zip", protocol.download_with_media, name="version-zip"),
    path("recruitment/", recruitment.recruitment, name="recruitment"),
    path("pilot-link/", recruitment.new_pilot_link, name="pilot-link"),
    path("team/", studies.study_team, name="team"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("new-study/", studies.new, name="new-study"),
    path("protocol.schema.json", public.schema, name="protocol-schema"),
    path("s/<slug:link>/media/<slug:sha256>", public.media, name="media"),
    path("studies/<slug:slug>/", include(one_study)),
]
