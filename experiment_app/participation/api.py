"""The endpoints that a participant's browser calls. They use a bearer token and no cookie."""

from typing import Any

from django.db import IntegrityError
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view, inline_serializer
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiment_app.models import Check, Participant, Study
from experiment_app.participation.answering import (
    Run,
    find_run,
    save_check,
    save_page,
    save_trial,
)
from experiment_app.participation.enrolment import (
    Arrival,
    Refused,
    check_arrival,
    enrol,
    release_place,
)
from experiment_app.participation.runs import describe_run
from experiment_app.participation.withdrawal import has_withdrawn, withdraw
from experiment_app.protocol.consistency import MAX_ANSWER_BYTES
from experiment_app.studies.recruiters import ID_PATTERN, RECRUITERS
from experiment_app.web.parsing import BoundedJSONParser, OneFormat

MAX_MEASURE = 2**31 - 1
UNKNOWN_TOKEN = "This token belongs to no run. The run may have been erased."


class SmallJSONParser(BoundedJSONParser):
    limit = 16_384


class AnswersParser(BoundedJSONParser):
    limit = MAX_ANSWER_BYTES


def token_of(request: Request) -> str:
    return str(request.META.get("HTTP_AUTHORIZATION", "")).removeprefix("Bearer ")


def is_from_first_release(request: Request) -> bool:
    """Whether an arrival comes from a page of release 0.1.0, which cannot read today's script.

    Such a page can stay open, or in a cache, through an upgrade. Only it sends an empty token.
    """
    return request.headers.get("Authorization", "").strip() == "Bearer"


class RunToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Run]:
        token = token_of(request)
        if token.isalnum() and (run := find_run(token)):
            return None, run
        raise AuthenticationFailed(UNKNOWN_TOKEN)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class ArrivalSerializer(serializers.Serializer[None]):
    token = serializers.RegexField(
        r"\A[0-9a-f]{32}\Z", help_text="Random, and made by the browser, so that retries are safe."
    )
    pilot_key = serializers.CharField(max_length=100, allow_blank=True, default="")
    recruiter = serializers.ChoiceField(list(RECRUITERS), allow_blank=True, default="")
    recruiter_id = serializers.RegexField(ID_PATTERN, allow_blank=True, default="")
    recruiter_session = serializers.RegexField(ID_PATTERN, allow_blank=True, default="")


class ConsentSerializer(ArrivalSerializer):
    consented_to = serializers.CharField(max_length=64, help_text="The protocol's digest.")


class Measure(serializers.IntegerField):
    def __init__(self) -> None:
        super().__init__(min_value=0, max_value=MAX_MEASURE)

    def run_validation(self, data: Any = empty) -> Any:
        """Every save has seven of these, so one that is plainly valid skips the general checks."""
        is_valid = type(data) is int and 0 <= data <= MAX_MEASURE
        return data if is_valid else super().run_validation(data)


class AnswersSerializer(serializers.Serializer[None]):
    answers = serializers.ListField(
        help_text="In the script's order: an option's id, a number, a text, or null if skipped."
    )


class TrialSerializer(AnswersSerializer):
    rt_ms = Measure()
    replays = Measure()
    shown_ms = Measure()
    frames = Measure()
    longest_gap_ms = Measure()
    hidden_ms = Measure()
    interruptions = Measure()
    webdriver = serializers.BooleanField(
        default=False, help_text="`navigator.webdriver`. Ignored unless the study has that rule."
    )

    def to_internal_value(self, data: Any) -> Any:
        """Answers that release 0.1.0 left waiting in a browser are named by colour."""
        if isinstance(data, dict) and "red" in data:
            data = {"answers": [data["red"], data.get("green")]} | data
        return super().to_internal_value(data)


class ComprehensionSerializer(serializers.Serializer[None]):
    answers = serializers.ListField(child=Measure(), max_length=1000)


class RunSerializer(serializers.Serializer[None]):
    run = serializers.DictField(
        allow_null=True, help_text="`token`, `receipt`, `script`, `stored` and `ending`."
    )


class StoredSerializer(serializers.Serializer[None]):
    stored = serializers.BooleanField()


class ParticipantView(APIView):
    """`reader` is built once and holds no data: building a serializer costs more than a save."""

    authentication_classes: list[type[BaseAuthentication]] = [RunToken]
    permission_classes = []
    content_negotiation_class = OneFormat
    parser_classes: list[type[BoundedJSONParser]] = [SmallJSONParser]
    reader: serializers.Serializer[None]

    def read(self, request: Request) -> dict[str, Any]:
        values: dict[str, Any] = self.reader.run_validation(request.data)
        return values

    @property
    def run(self) -> Run:
        assert isinstance(self.request.auth, Run)
        return self.request.auth

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Refused):
            return Response({"detail": "You cannot take part.", "reason": exc.reason}, status=409)
        if isinstance(exc, IntegrityError | Participant.DoesNotExist):  # erased just now
            exc = AuthenticationFailed(UNKNOWN_TOKEN)
        response = super().handle_exception(exc)
        if isinstance(exc, AuthenticationFailed):
            withdrew = has_withdrawn(token_of(self.request))
            response.data["reason"] = "withdrawn" if withdrew else "unknown_run"
        return response


class VisitView(ParticipantView):
    authentication_classes = []
    reader = ArrivalSerializer()

    @extend_schema(request=ArrivalSerializer, responses=RunSerializer)
    def post(self, request: Request, link: str) -> Response:
        """The visitor's run, or null if they may start one. Nothing is stored."""
        participant = check_arrival(
            get_object_or_404(Study, link=link), Arrival(**self.read(request))
        )
        if participant and is_from_first_release(request):
            # To that page this is an outage, so it carries on with its own copy of the script.
            return Response({"detail": "Please reload this page."}, status=426)
        return Response({"run": participant and describe_run(participant)})


class EnrolView(ParticipantView):
    authentication_classes = []
    reader = ConsentSerializer()

    @extend_schema(request=ConsentSerializer, responses=RunSerializer)
    def post(self, request: Request, link: str) -> Response:
        """Record consent and start a run."""
        values = self.read(request)
        consented_to = values.pop("consented_to")
        if is_from_first_release(request):
            raise Refused("outdated")  # the page then reloads itself
        study = get_object_or_404(Study, link=link)
        participant = enrol(study, Arrival(**values), consented_to)
        return Response({"run": describe_run(participant)})


class RunView(ParticipantView):
    @extend_schema(responses=RunSerializer)
    def get(self, request: Request) -> Response:
        """The run, with its completion code once every trial is stored."""
        participant = Participant.objects.get(pk=self.run.participant_id)
        return Response({"run": describe_run(participant)}, headers={"Cache-Control": "no-store"})

    @extend_schema(
        responses={200: inline_serializer("Erased", {"erased": serializers.BooleanField()})}
    )
    def delete(self, request: Request) -> Response:
        """Withdraw, and erase everything stored about the run."""
        withdraw(Participant.objects.get(pk=self.run.participant_id))
        return Response({"erased": True})


class DepartureView(ParticipantView):
    @extend_schema(request=None, responses=StoredSerializer)
    def put(self, request: Request) -> Response:
        """Say that the person has left, which reopens their place. The run can still go on."""
        release_place(self.run.participant_id)
        return Response({"stored": True})


class TrialView(ParticipantView):
    parser_classes = [AnswersParser]
    reader = TrialSerializer()

    @extend_schema(request=TrialSerializer, responses=StoredSerializer)
    def put(self, request: Request, position: int) -> JsonResponse:
        """Store a trial's answers. `stored` is false if it had answers already; those are kept."""
        stored = save_trial(self.run, position, **self.read(request))
        return JsonResponse({"stored": stored})  # cheaper to make and render than a Response


class PageView(ParticipantView):
    parser_classes = [AnswersParser]
    reader = AnswersSerializer()

    @extend_schema(request=AnswersSerializer, responses=StoredSerializer)
    def put(self, request: Request, id: str) -> Response:
        """Store a questionnaire's answers. `stored` is false if it had some; those are kept."""
        return Response({"stored": save_page(self.run, id, self.read(request)["answers"])})


class CheckView(ParticipantView):
    kind: str

    def put(self, request: Request, number: int) -> Response:
        """Store a check's answers. `stored` is false if it had answers already; those are kept."""
        answers = self.read(request)["answers"]
        return Response({"stored": save_check(self.run, self.kind, number, answers)})


@extend_schema_view(put=extend_schema(request=ComprehensionSerializer, responses=StoredSerializer))
class ComprehensionView(CheckView):
    kind = Check.Kind.COMPREHENSION
    reader = ComprehensionSerializer()


@extend_schema_view(put=extend_schema(request=AnswersSerializer, responses=StoredSerializer))
class AttentionView(CheckView):
    kind = Check.Kind.ATTENTION
    parser_classes = [AnswersParser]
    reader = AnswersSerializer()
