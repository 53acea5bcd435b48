"""Which piece a free worker takes next.

Teams take turns, however much work one of them has waiting, and so do a team's own jobs. A user's
jobs outside any team count as one more team.
"""

from datetime import UTC, datetime, timedelta

from django.db.models import Exists, F, Max, OuterRef, QuerySet
from django.utils import timezone

from experiment_app.models import Job, JobPiece

PRESUMED_DEAD_AFTER = timedelta(seconds=20)  # without a heartbeat
NEVER = datetime.min.replace(tzinfo=UTC)


def ready_pieces() -> QuerySet[JobPiece]:
    """Those that can run or are running. A job's final step waits for all its other pieces."""
    same_job = JobPiece.objects.filter(job=OuterRef("job"))
    has_later = Exists(same_job.filter(number__gt=OuterRef("number")))
    has_earlier_undone = Exists(same_job.filter(number__lt=OuterRef("number"), done=False))
    undone = JobPiece.objects.filter(job__status=Job.Status.RUNNING, done=False)
    return undone.filter(has_later | ~has_earlier_undone)


def claim_next_piece() -> JobPiece | None:
    """None if every ready piece has a living worker."""
    while True:
        now = timezone.now()
        free = ready_pieces().exclude(reported_at__gt=now - PRESUMED_DEAD_AFTER)
        job = _next_in_turn(Job.objects.filter(pk__in=free.values("job")))
        if job is None:
            return None
        piece = free.filter(job=job).select_related("job").order_by("number").first()
        if piece is None:
            continue
        # Of the workers that choose the same piece, only one finds its count of attempts unchanged.
        unchanged = JobPiece.objects.filter(pk=piece.pk, attempts=piece.attempts, done=False)
        piece.attempts += 1
        if unchanged.update(attempts=piece.attempts, reported_at=now):
            Job.objects.filter(pk=job.pk).update(served_at=now)
            return piece


def _next_in_turn(jobs: QuerySet[Job]) -> Job | None:
    """Of the team that was served longest ago, the job that was."""
    first_by_team: dict[tuple[int | None, int | None], Job] = {}
    in_order = jobs.order_by(F("served_at").asc(nulls_first=True), "created_at")
    for job in in_order.only("team", "user"):
        first_by_team.setdefault((job.team_id, None if job.team_id else job.user_id), job)
    return min(first_by_team.values(), key=_team_served_at, default=None)


def _team_served_at(job: Job) -> datetime:
    jobs = Job.objects.filter(team=job.team_id)
    if job.team_id is None:
        jobs = jobs.filter(user=job.user_id)
    return jobs.aggregate(last=Max("served_at"))["last"] or NEVER
