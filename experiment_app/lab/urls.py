"""Addresses of the stimulus lab."""

from django.urls import include, path

from experiment_app.accounts.views.teams import renaming
from experiment_app.lab.api import explaining, saving
from experiment_app.lab.views import editor, ready_made, sets
from experiment_app.models import LabSet
from models_engine.stimuli import Episode

one_set = [
    path("", sets.show, name="lab-set"),
    path("stimuli/<int:number>/", editor.stimulus, name="lab-stimulus"),
    path("stimuli/<int:number>/remove/", sets.remove, name="lab-remove"),
    path("predict/", sets.solve, name="lab-predict"),
    path("split/", sets.split, name="lab-split"),
    path("stimuli.json", sets.export, name="lab-export"),
    path("use/", sets.use, name="lab-use"),
    path("rename/", renaming(LabSet), name="lab-rename"),
    path("delete/", sets.delete, name="lab-delete"),
    path("team/", sets.team, name="lab-team"),
]

urlpatterns = [
    path("lab/", sets.home, name="lab"),
    path("lab/draw/", editor.draw, name="lab-draw"),
    path("lab/draw/episode/", editor.draw, {"kind": Episode.kind}, name="lab-draw-episode"),
    path("lab/new-set/", sets.new, name="lab-new-set"),
    path("lab/sets/<slug:slug>/", include(one_set)),
    path("lab/built-in/<slug:name>/", ready_made.built_in, name="lab-built-in"),
    path("lab/search/", ready_made.search, name="lab-search"),
    path("lab/search/<uuid:job_id>/", ready_made.found, name="lab-found"),
    path("api/lab/explain", explaining.explain, name="lab-explain"),
    path("api/lab/check", explaining.check, name="lab-check"),
    path("api/lab/sets", saving.start_set, name="lab-start-set"),
    path("api/lab/sets/<slug:slug>/stimuli", saving.add, name="lab-add"),
    path("api/lab/sets/<slug:slug>/stimuli/<int:number>", saving.replace, name="lab-replace"),
]
