"""Endpoints for recordings. A token may read; writing needs a signed-in session."""

from collections.abc import Callable
from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.decorators import method_decorator
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiment_app.accounts.access import needs, require_role
from experiment_app.accounts.authentication import TOKEN_OR_SESSION
from experiment_app.accounts.teams import log, rename, visible_to
from experiment_app.models import Analysis, Job, RecordingCollection, Role
from experiment_app.recordings import analyses, behaviours, uploads
from experiment_app.recordings.analyses import read_options
from experiment_app.recordings.api import serializers
from experiment_app.recordings.collections import (
    CATEGORIES,
    analyses_of,
    categorise,
    create_collection,
    rename_objects,
)
from experiment_app.recordings.deletion import delete_collection, delete_recording
from experiment_app.recordings.lookups import find_analysis
from experiment_app.recordings.stories import story_entry
from models_engine.errors import InputError

for_the_team = method_decorator(needs(Role.VIEWER, model=RecordingCollection))


class NotReady(APIException):
    status_code = 409
    default_detail = "The analysis is still running. Ask again shortly."
    wait = 1  # sent as Retry-After


def described(name: str, gives: Any, takes: Any = None, status: int = 200) -> Any:
    responses = {
        status: gives,
        400: OpenApiResponse(description="The request cannot be met; the body says why."),
        404: OpenApiResponse(description="There is no such thing, or you are not on its team."),
    }
    if gives in (dict, OpenApiTypes.STR):
        responses[409] = OpenApiResponse(description=NotReady.default_detail)
    return extend_schema(operation_id=name, tags=["recordings"], request=takes, responses=responses)


class RecordingsView(APIView):
    authentication_classes = TOKEN_OR_SESSION

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def finished(
        self, job_for: Callable[[RecordingCollection, User], Job], collection: RecordingCollection
    ) -> Job:
        """A job over the whole collection, once it and every analysis have ended."""
        if analyses_of(collection).filter(job__status="running").exists():
            raise NotReady
        job = job_for(collection, self.user)
        if job.error:
            raise InputError(job.error)
        if not job.result:
            raise NotReady
        return job


class CollectionsView(RecordingsView):
    @described("collections", serializers.CollectionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The collections whose team you are on."""
        found = visible_to(self.user, RecordingCollection).order_by("slug")
        return Response(serializers.CollectionSerializer(found, many=True).data)

    @described(
        "create_collection", serializers.CollectionSerializer, serializers.CollectionSerializer, 201
    )
    def post(self, request: Request) -> Response:
        """Start an empty collection, of which you are the owner."""
        values = serializers.CollectionSerializer().run_validation(request.data)
        collection = create_collection(owner=self.user, **values)
        return Response(serializers.CollectionSerializer(collection).data, status=201)


class CollectionView(RecordingsView):
    @described("collection", serializers.CollectionStatusSerializer)
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection) -> Response:
        """A collection, with the state of each recording."""
        listed = serializers.RecordingSerializer(analyses_of(collection), many=True)
        settings = serializers.CollectionChangesSerializer(collection).data
        return Response({**settings, "recordings": listed.data})

    @described(
        "change_collection",
        serializers.CollectionChangesSerializer,
        serializers.CollectionChangesSerializer,
    )
    @for_the_team
    def patch(self, request: Request, collection: RecordingCollection) -> Response:
        """Change the title, the method, the definition of a chase or the reference group."""
        values = serializers.CollectionChangesSerializer().run_validation(request.data)
        with transaction.atomic():
            if "chase" in values:
                behaviours.define_chase(collection, values["chase"], self.user)
            if "reference_group" in values:
                behaviours.choose_reference(collection, values["reference_group"], self.user)
        if "title" in values:
            rename(collection, values["title"], self.user)
        if "method" in values:
            analyses.choose_method(collection, values["method"], self.user)
        collection.refresh_from_db()
        return Response(serializers.CollectionChangesSerializer(collection).data)

    @described("delete_collection", None, status=204)
    @for_the_team
    def delete(self, request: Request, collection: RecordingCollection) -> Response:
        """Delete a collection with its files and results. This needs the owner role."""
        require_role(self.user, collection.team_id, Role.OWNER)
        delete_collection(collection)
        return Response(status=204)


class UploadView(RecordingsView):
    parser_classes = [MultiPartParser]

    @described(
        "upload_recordings", serializers.UploadedSerializer, serializers.UploadSerializer, 201
    )
    @for_the_team
    def post(self, request: Request, collection: RecordingCollection) -> Response:
        """Store files and queue their analysis. The answer is 400 only if none was stored."""
        values = serializers.UploadSerializer().run_validation(request.data)
        options, stored, refused = read_options(values), [], []
        sent = values["file"]
        for files in [sent] if values["join"] and sent else [[file] for file in sent]:
            try:
                stored.append(
                    uploads.upload(collection, files, options, self.user, values["group"])
                )
            except InputError as error:
                refused.append(str(error))
        if not stored:
            raise InputError(*refused or ["Send at least one file, in the field “file”."])
        collection.refresh_from_db(fields=["method"])
        queued = analyses_of(collection).filter(recording__in=stored)
        uploaded = serializers.UploadedSerializer({"recordings": queued, "refused": refused})
        return Response(uploaded.data, status=201)


class JoinView(RecordingsView):
    @described("join_recordings", serializers.RecordingSerializer, serializers.JoinSerializer)
    @for_the_team
    def post(self, request: Request, collection: RecordingCollection) -> Response:
        """Make one recording of several that were uploaded apart, an animal each."""
        values = serializers.JoinSerializer().run_validation(request.data)
        joined = uploads.join(collection, values["recordings"], self.user)
        return Response(serializers.RecordingSerializer(find_analysis(collection, joined.pk)).data)


class RecordingView(RecordingsView):
    @described("recording", serializers.RecordingSerializer)
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection, number: int) -> Response:
        """How a file was read, and how far its analysis is."""
        return Response(serializers.RecordingSerializer(find_analysis(collection, number)).data)

    @described(
        "change_recording", serializers.RecordingSerializer, serializers.RecordingChangesSerializer
    )
    @for_the_team
    def patch(self, request: Request, collection: RecordingCollection, number: int) -> Response:
        """Label or group a recording, name its objects, or correct how its file is read."""
        analysis = find_analysis(collection, number)
        values = serializers.RecordingChangesSerializer().run_validation(request.data)
        options = read_options(values.get("options", {}))
        if "names" in values:
            rename_objects(analysis, values["names"], self.user)
        if "options" in values:
            analyses.correct(analysis.recording, options, self.user)
        for field in CATEGORIES:
            if field in values:
                categorise(collection, field, {number: values[field]}, self.user)
        return Response(serializers.RecordingSerializer(find_analysis(collection, number)).data)

    @described("delete_recording", None, status=204)
    @for_the_team
    def delete(self, request: Request, collection: RecordingCollection, number: int) -> Response:
        """Delete a file and every result that rests on it."""
        delete_recording(find_analysis(collection, number).recording, self.user)
        return Response(status=204)


class StoryView(RecordingsView):
    @described("story", dict)
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection, number: int) -> Response:
        """An entry of `narrate --json`, with `simulated` and `label`."""
        analysis = find_analysis(collection, number)
        if analysis.state == Analysis.State.RUNNING:
            raise NotReady
        entry = story_entry(analysis)
        log(collection.team_id, self.user, f"exported the story of recording {number} (API)")
        return Response(entry)


class ComparisonView(RecordingsView):
    @described("comparison", dict)
    @for_the_team
    def get(self, request: Request, collection: RecordingCollection) -> Response:
        """Similarity, groups, suggested labels and the paper's tables, once nothing is running."""
        job = self.finished(analyses.comparison, collection)
        log(collection.team_id, self.user, "exported the comparison (API)")
        return Response(job.result)
