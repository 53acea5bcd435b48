"""Addresses of recordings and their collections."""

from django.urls import URLPattern, URLResolver, include, path

from experiment_app.accounts.views.teams import renaming
from experiment_app.models import RecordingCollection
from experiment_app.recordings.api import recordings, tables
from experiment_app.recordings.views import (
    behaviours,
    clips,
    collections,
    comparison,
    questions,
    scoring,
    stories,
)

one_recording = [
    path("", stories.show, name="recording"),
    path("tracks.svg", stories.picture, name="recording-picture"),
    path("windows/<int:at>", stories.window, name="recording-window"),
    path("download/<str:file>", stories.download, name="recording-download"),
    path("answer/", questions.answer, name="recording-answer"),
    path("correct/", questions.correct, name="recording-correct"),
    path("label/", stories.label, name="recording-label"),
    path("names/", stories.names, name="recording-names"),
    path("clip/", clips.use_in_study, name="recording-clip"),
    path("delete/", stories.delete, name="recording-delete"),
]
one_collection: list[URLPattern | URLResolver] = [
    path("", collections.show, name="collection"),
    path("<int:number>/", include(one_recording)),
    path("compare/", comparison.show, name="comparison"),
    path("labels/", comparison.labels, name="collection-labels"),
    path("comparison.json", comparison.download, name="comparison-download"),
    path("table/", behaviours.table, name="behaviours"),
    path("table/<str:name>.csv", behaviours.download, name="behaviours-download"),
    path("chase/", behaviours.define, name="collection-chase"),
    path("groups/", behaviours.groups, name="groups"),
    path("groups/assign/", behaviours.assign, name="collection-groups"),
    path("groups/reference/", behaviours.reference, name="collection-reference"),
    path("scoring/", scoring.show, name="scorings"),
    path("scoring/import/", scoring.upload, name="scorings-import"),
    path("scoring/<int:key>/", scoring.change, name="scoring"),
    path("scoring/<int:key>/delete/", scoring.delete, name="scoring-delete"),
    path("join/", collections.join, name="collection-join"),
    path("method/", collections.method, name="collection-method"),
    path("cancel/", collections.cancel, name="collection-cancel"),
    path("resume/", collections.resume, name="collection-resume"),
    path("rename/", renaming(RecordingCollection), name="collection-rename"),
    path("delete/", collections.delete, name="collection-delete"),
    path("team/", collections.team, name="collection-team"),
]
API = "api/v1/collections/<slug:slug>"

urlpatterns = [
    path("recordings/", collections.home, name="recordings"),
    path("recordings/samples/", collections.samples, name="sample-games"),
    path("recordings/collections/<slug:slug>/", include(one_collection)),
    path("studies/<slug:slug>/cutting/<uuid:job_id>/", clips.cutting, name="cutting-clip"),
    path("api/v1/collections", recordings.CollectionsView.as_view(), name="api-collections"),
    path(API, recordings.CollectionView.as_view(), name="api-collection"),
    path(f"{API}/recordings", recordings.UploadView.as_view(), name="api-upload"),
    path(
        f"{API}/recordings/<int:number>", recordings.RecordingView.as_view(), name="api-recording"
    ),
    path(f"{API}/recordings/<int:number>/story", recordings.StoryView.as_view(), name="api-story"),
    path(f"{API}/comparison", recordings.ComparisonView.as_view(), name="api-comparison"),
    path(f"{API}/join", recordings.JoinView.as_view(), name="api-join"),
    path(f"{API}/table", tables.BehavioursView.as_view(), name="api-behaviours"),
    path(f"{API}/table/<str:name>.csv", tables.CsvView.as_view(), name="api-behaviours-csv"),
    path(f"{API}/scorings", tables.ScoringsView.as_view(), name="api-scorings"),
    path(f"{API}/scorings/<int:key>", tables.ScoringView.as_view(), name="api-scoring"),
]
