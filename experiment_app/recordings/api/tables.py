"""Endpoints for a collection's table of behaviours, and for the bouts that people scored."""

from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from experiment_app.accounts.teams import log
from experiment_app.models import RecordingCollection
from experiment_app.recordings import behaviours, scoring
from experiment_app.recordings.api import serializers
from experiment_app.recordings.api.recordings import RecordingsView, described, for_the_team
from experiment_app.recordings.exports.behaviours import TABLES, csv_download
from experiment_app.recordings.lookups import find_scoring
from models_engine.errors import InputError

MAX_JSON_ROWS = 100_000


class BehavioursView(RecordingsView):
    @described("behaviours", dict)
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection) -> Response:
        """A row for each recording, pair and behaviour; the groups; agreement with scorers."""
        job = self.finished(behaviours.table, collection)
        assert job.result
        pairs = sum(entry["pairs"] for entry in job.result["recordings"])
        if pairs * len(job.result["behaviours"]) > MAX_JSON_ROWS:
            raise InputError(f"The table has over {MAX_JSON_ROWS:,} rows. Ask for it as CSV.")
        log(collection.team_id, self.user, "exported the table (API)")
        return Response(job.result | {"rows": list(behaviours.table_rows(job))})


class CsvView(RecordingsView):
    @described("behaviours_csv", OpenApiTypes.STR)
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection, name: str) -> HttpResponseBase:
        """`name` is behaviours, groups or agreement."""
        if name not in TABLES:
            raise Http404
        job = self.finished(behaviours.table, collection)
        assert job.result
        log(collection.team_id, self.user, f"exported {name}.csv (API)")
        return csv_download(collection.slug, name, job.result, behaviours.table_rows(job))


class ScoringsView(RecordingsView):
    parser_classes = [MultiPartParser]

    @described("scorings", serializers.ScoringSerializer(many=True))
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection) -> Response:
        """The observations that were imported from BORIS."""
        found = collection.scorings.defer("bouts").order_by("name")
        return Response(serializers.ScoringSerializer(found, many=True).data)

    @described(
        "import_scorings",
        serializers.ScoringSerializer(many=True),
        serializers.FilesSerializer,
        201,
    )
    @for_the_team
    def post(self, request: Request, collection: RecordingCollection) -> Response:
        """Import BORIS exports. An observation replaces an earlier one with its id."""
        files = serializers.FilesSerializer().run_validation(request.data)["file"]
        stored = scoring.import_boris(collection, files, self.user)
        return Response(serializers.ScoringSerializer(stored, many=True).data, status=201)


class ScoringView(RecordingsView):
    @described("change_scoring", serializers.ScoringSerializer, serializers.ScoringSerializer)
    @for_the_team
    def patch(self, request: Request, collection: RecordingCollection, key: int) -> Response:
        """Say which recording an observation is of, or when in its video the tracks start."""
        found = find_scoring(collection, key)
        values = serializers.ScoringSerializer().run_validation(request.data)
        changes = {name.removesuffix("_id"): value for name, value in values.items()}
        scoring.change_scoring(found, changes, self.user)
        return Response(serializers.ScoringSerializer(find_scoring(collection, key)).data)

    @described("delete_scoring", None, status=204)
    @for_the_team
    def delete(self, request: Request, collection: RecordingCollection, key: int) -> Response:
        """Delete an observation with its bouts."""
        scoring.delete_scoring(find_scoring(collection, key), self.user)
        return Response(status=204)
