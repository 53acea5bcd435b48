"""Endpoints for recordings. A token may read; writing needs a signed-in session."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.utils.decorators import method_decorator
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiment_app.access import needs, require_role
from experiment_app.api import recording_shapes as shapes
from experiment_app.api.tokens import TOKEN_OR_SESSION
from experiment_app.jobs import narrate
from experiment_app.jobs.compare import comparison
from experiment_app.models import Analysis, Collection, Role
from experiment_app.operations import recordings
from experiment_app.operations.teams import log, rename, visible_to
from models_engine.errors import InputError

for_the_team = method_decorator(needs(Role.VIEWER, model=Collection))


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
    if gives is dict:
        responses[409] = OpenApiResponse(description=NotReady.default_detail)
    return extend_schema(operation_id=name, tags=["recordings"], request=takes, responses=responses)


class RecordingsView(APIView):
    authentication_classes = TOKEN_OR_SESSION

    @property
    def user(self) -> User:
        return cast(User, self.request.user)


class CollectionsView(RecordingsView):
    @described("collections", shapes.CollectionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The collections whose team you are on."""
        found = visible_to(self.user, Collection).order_by("slug")
        return Response(shapes.CollectionSerializer(found, many=True).data)

    @described("create_collection", shapes.CollectionSerializer, shapes.CollectionSerializer, 201)
    def post(self, request: Request) -> Response:
        """Start an empty collection, of which you are the owner."""
        values = shapes.CollectionSerializer().run_validation(request.data)
        collection = recordings.create_collection(owner=self.user, **values)
        return Response(shapes.CollectionSerializer(collection).data, status=201)


class CollectionView(RecordingsView):
    @described("collection", shapes.CollectionStatusSerializer)
    @for_the_team
    def get(self, request: Request, collection: Collection) -> Response:
        """A collection, with the state of each recording."""
        listed = shapes.RecordingSerializer(recordings.analyses_of(collection), many=True)
        return Response({**shapes.CollectionSerializer(collection).data, "recordings": listed.data})

    @described("change_collection", shapes.CollectionSerializer, shapes.CollectionSerializer)
    @for_the_team
    def patch(self, request: Request, collection: Collection) -> Response:
        """Change the title, or the method by which every recording is analysed."""
        values = shapes.CollectionSerializer(partial=True).run_validation(request.data)
        if "title" in values:
            rename(collection, values["title"], self.user)
        if "method" in values:
            narrate.choose_method(collection, values["method"], self.user)
        collection.refresh_from_db()
        return Response(shapes.CollectionSerializer(collection).data)

    @described("delete_collection", None, status=204)
    @for_the_team
    def delete(self, request: Request, collection: Collection) -> Response:
        """Delete a collection with its files and results. This needs the owner role."""
        require_role(self.user, collection.team_id, Role.OWNER)
        recordings.delete_collection(collection)
        return Response(status=204)


class UploadView(RecordingsView):
    parser_classes = [MultiPartParser]

    @described("upload_recordings", shapes.UploadedSerializer, shapes.UploadSerializer, 201)
    @for_the_team
    def post(self, request: Request, collection: Collection) -> Response:
        """Store files and queue their analysis. The answer is 400 only if none was stored."""
        values = shapes.UploadSerializer().run_validation(request.data)
        options, stored, refused = recordings.read_options(values), [], []
        for file in values["file"]:
            try:
                stored.append(narrate.upload(collection, file, options, self.user))
            except InputError as error:
                refused.append(str(error))
        if not stored:
            raise InputError(*refused or ["Send at least one file, in the field “file”."])
        collection.refresh_from_db(fields=["method"])
        queued = recordings.analyses_of(collection).filter(recording__in=stored)
        uploaded = shapes.UploadedSerializer({"recordings": queued, "refused": refused})
        return Response(uploaded.data, status=201)


class RecordingView(RecordingsView):
    @described("recording", shapes.RecordingSerializer)
    @for_the_team
    def get(self, request: Request, collection: Collection, number: int) -> Response:
        """How a file was read, and how far its analysis is."""
        return Response(
            shapes.RecordingSerializer(recordings.find_analysis(collection, number)).data
        )

    @described("change_recording", shapes.RecordingSerializer, shapes.RecordingChangesSerializer)
    @for_the_team
    def patch(self, request: Request, collection: Collection, number: int) -> Response:
        """Label a recording, name its objects, or correct how its file is read."""
        analysis = recordings.find_analysis(collection, number)
        values = shapes.RecordingChangesSerializer().run_validation(request.data)
        options = recordings.read_options(values.get("options", {}))
        if "names" in values:
            recordings.rename_objects(analysis, values["names"], self.user)
        if "options" in values:
            narrate.correct(analysis.recording, options, self.user)
        if "label" in values:
            recordings.set_label(analysis.recording, values["label"], self.user)
        return Response(
            shapes.RecordingSerializer(recordings.find_analysis(collection, number)).data
        )

    @described("delete_recording", None, status=204)
    @for_the_team
    def delete(self, request: Request, collection: Collection, number: int) -> Response:
        """Delete a file and every result that rests on it."""
        recordings.delete_recording(
            recordings.find_analysis(collection, number).recording, self.user
        )
        return Response(status=204)


class StoryView(RecordingsView):
    @described("story", dict)
    @for_the_team
    def get(self, request: Request, collection: Collection, number: int) -> Response:
        """An entry of `narrate --json`, with `simulated` and `label`."""
        analysis = recordings.find_analysis(collection, number)
        if analysis.state == Analysis.State.RUNNING:
            raise NotReady
        entry = recordings.story_entry(analysis)
        log(collection.team_id, self.user, f"exported the story of recording {number} (API)")
        return Response(entry)


class ComparisonView(RecordingsView):
    @described("comparison", dict)
    @for_the_team
    def get(self, request: Request, collection: Collection) -> Response:
        """Similarity, groups, suggested labels and the paper's tables, once nothing is running."""
        if recordings.analyses_of(collection).filter(job__status="running").exists():
            raise NotReady
        job = comparison(collection, self.user)
        if job.error:
            raise InputError(job.error)
        if not job.result:
            raise NotReady
        log(collection.team_id, self.user, "exported the comparison (API)")
        return Response(job.result)
