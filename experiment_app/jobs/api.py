"""Following and cancelling a background job."""

from typing import cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from experiment_app.accounts.access import require_role
from experiment_app.jobs.queue import cancel_job, is_waiting, share_done
from experiment_app.models import Job, Role


class JobSerializer(serializers.ModelSerializer[Job]):
    progress = serializers.SerializerMethodField()
    waiting = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = ["id", "kind", "status", "waiting", "progress", "error"]

    def get_progress(self, job: Job) -> float:
        return share_done(job)

    def get_waiting(self, job: Job) -> bool:
        return is_waiting(job)


@extend_schema(responses={200: JobSerializer})
@api_view(["GET", "DELETE"])
def job(request: Request, job_id: UUID) -> Response:
    """A job's progress. DELETE cancels it."""
    found = get_object_or_404(Job.objects.defer("result"), pk=job_id)
    cancelling = request.method == "DELETE"
    if found.team_id:
        needed = Role.EDITOR if cancelling else Role.VIEWER
        require_role(cast(User, request.user), found.team_id, needed)
    elif found.user != request.user:
        raise Http404
    if cancelling:
        cancel_job(found)
        found.refresh_from_db(fields=["status"])
    return Response(JobSerializer(found).data)
