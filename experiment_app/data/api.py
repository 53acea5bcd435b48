"""The read-only API: studies, their tables and their results."""

from functools import partial
from typing import Any, NoReturn, cast

from django.contrib.auth.models import User
from django.http import StreamingHttpResponse
from django.utils.decorators import method_decorator
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework import serializers
from rest_framework.exceptions import APIException, NotFound
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiment_app.accounts.access import needs
from experiment_app.accounts.authentication import TOKEN_OR_SESSION
from experiment_app.accounts.teams import visible_to
from experiment_app.data.exports.downloads import Download
from experiment_app.data.exports.study_tables import TABLES
from experiment_app.downloads.responses import spooled_attachment
from experiment_app.models import Role, Source, Study, Version
from experiment_app.predictions.cache import has_predictions
from experiment_app.predictions.jobs import predict
from experiment_app.protocol.schema import Protocol
from experiment_app.results.reports import Filters, analysis, people_by_source
from experiment_app.storage.snapshot import snapshot
from experiment_app.web.parsing import OneFormat

FILTERS = [
    OpenApiParameter("source", str, enum=Source.values, default=Source.LIVE.value),
    OpenApiParameter("version", int, description="Only this version of the protocol."),
    OpenApiParameter("excluded", bool, description="Analyse excluded people too."),
    OpenApiParameter("unfinished", bool, description="Analyse unfinished people too."),
    OpenApiParameter("question", str, description="Analyse this trial question."),
    OpenApiParameter("condition", str, description="Analyse only the people in this condition."),
]


class StillSolving(APIException):
    """An error rather than a 202, so that no script takes the message for its table."""

    status_code = 409
    default_detail = "The models are working through this study’s stimuli. Ask again shortly."
    wait = 2  # sent as Retry-After


REFUSALS = {
    400: OpenApiResponse(
        description="A filter is wrong or the table does not apply; see `detail`."
    ),
    404: OpenApiResponse(description="There is no such thing, or you are not on the study's team."),
    409: OpenApiResponse(description=StillSolving.default_detail),
}


class VersionSerializer(serializers.ModelSerializer[Version]):
    class Meta:
        model = Version
        fields = ["number", "digest", "stimuli_digest", "created_at"]


class StudySerializer(serializers.ModelSerializer[Study]):
    class Meta:
        model = Study
        fields = ["slug", "title", "status", "created_at"]


class StudyDetailSerializer(StudySerializer):
    versions = VersionSerializer(many=True)
    participants = serializers.SerializerMethodField(help_text="People with answers, by source.")
    protocol = serializers.SerializerMethodField(help_text="What the next participant gets.")

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "participants", "versions", "protocol"]

    def get_participants(self, study: Study) -> dict[str, int]:
        return dict.fromkeys(Source.values, 0) | people_by_source(study)

    def get_protocol(self, study: Study) -> dict[str, Any]:
        return study.protocol.to_dict()


class ReadOnlyView(APIView):
    authentication_classes = TOKEN_OR_SESSION
    content_negotiation_class = OneFormat

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def start_solving(self, study: Study, protocol: Protocol) -> NoReturn:
        predict.start([*protocol.cells.values()], self.user, study.team_id)
        raise StillSolving


for_the_team = method_decorator(needs(Role.VIEWER))


class StudiesView(ReadOnlyView):
    @extend_schema(operation_id="studies", tags=["data"], responses=StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The studies whose team you are on."""
        studies = visible_to(self.user, Study).defer("protocol_json").order_by("slug")
        return Response(StudySerializer(studies, many=True).data)


class StudyView(ReadOnlyView):
    @extend_schema(operation_id="study", tags=["data"], responses=StudyDetailSerializer)
    @for_the_team
    def get(self, request: Request, study: Study) -> Response:
        """A study's protocol, versions and numbers of participants."""
        return Response(StudyDetailSerializer(study).data)


class TableView(ReadOnlyView):
    @extend_schema(
        operation_id="table",
        tags=["data"],
        parameters=[OpenApiParameter("name", str, "path", enum=TABLES), *FILTERS],
        responses={(200, "text/csv"): str, **REFUSALS},
    )
    @for_the_team
    def get(self, request: Request, study: Study, name: str) -> StreamingHttpResponse:
        """A table as CSV, never with recruiter ids. The codebook explains every column."""
        if name not in TABLES:
            raise NotFound(f"The tables are {', '.join(TABLES)}.")
        download = Download(study, name, Filters.parse(request.query_params))
        if unsolved := download.unsolved():
            self.start_solving(study, unsolved[0])
        actor = f"{self.user} (API)"[:150]
        return spooled_attachment(partial(download.write, actor=actor))


class ResultsView(ReadOnlyView):
    @extend_schema(
        operation_id="results", tags=["data"], parameters=FILTERS, responses={200: dict, **REFUSALS}
    )
    @for_the_team
    def get(self, request: Request, study: Study) -> Response:
        """What `analyze --json` prints. `fit` is the latest stored fit, or null."""
        filters = Filters.parse(request.query_params)
        with snapshot():
            selection = filters.select(study)
            if has_predictions(*selection.protocol.cells.values()):
                return Response(analysis(selection, with_fit=True, question=filters.question))
        self.start_solving(study, selection.protocol)


class SchemaView(SpectacularJSONAPIView):
    """The OpenAPI description of every endpoint."""

    authentication_classes = TOKEN_OR_SESSION
    permission_classes = [IsAuthenticated]
