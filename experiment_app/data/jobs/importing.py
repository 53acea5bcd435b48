"""Import uploaded files of judgments, a job for each.

The upload travels, compressed, as the inputs of the job's one piece. So any host's worker can
read it, and it is deleted however the job ends.
"""

import base64
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from experiment_app.data.imports.ids import stored_ids
from experiment_app.data.imports.reports import KIND, fingerprints, link_to_people_named
from experiment_app.data.imports.storing import import_judgments
from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from models_engine.errors import InputError
from models_engine.progress import Progress

MAX_UPLOAD_MB = 256
MAX_COMPRESSED_MB = 20


def start(
    study: Study, user: User, uploads: Sequence["UploadedFile[bytes]"], codes: str = ""
) -> list[Job]:
    """`codes` is as `parse_codes` reads it."""
    shared = {"codes": codes, "stored": fingerprints(study, stored_ids(study))}
    room, contents = MAX_COMPRESSED_MB * 2**20, []
    for upload in uploads:
        packed = _compressed(upload, room)
        room -= len(packed)
        contents.append(base64.b64encode(packed).decode())
    with transaction.atomic():
        return [
            start_job(KIND, user, {"file": upload.name}, [shared | {"file": text}], study.team_id)
            for upload, text in zip(uploads, contents, strict=True)
        ]


def _compressed(upload: "UploadedFile[bytes]", room: int) -> bytes:
    name = upload.name or "upload"
    if (upload.size or 0) > MAX_UPLOAD_MB * 2**20:
        raise InputError(f"The file is larger than {MAX_UPLOAD_MB} MB. Split it.", source=name)
    packer, packed = zlib.compressobj(), bytearray()
    for chunk in upload.chunks():
        packed += packer.compress(chunk)
        if len(packed) > room:
            raise InputError(
                f"Even compressed, the upload is larger than {MAX_COMPRESSED_MB} MB. Split it, or "
                "use the command `chaselab import_judgments`.",
                source=name,
            )
    return bytes(packed + packer.flush())


def work(job: Job, upload: dict[str, Any] | str, progress: Progress) -> list[str]:
    """The import's summary, then its notes."""
    if isinstance(upload, str):  # queued by version 0.1.0
        upload = {"file": upload, "codes": "", "stored": []}
    study, actor = Study.objects.get(team=job.team_id), job.user or "A deleted account"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(zlib.decompress(base64.b64decode(upload["file"])))
        try:
            outcome = import_judgments(
                study, path, actor, job.inputs["file"], progress, upload["codes"], upload["stored"]
            )
        except InputError as error:
            link_to_people_named(study, {job: str(error)})
            raise
    link_to_people_named(study, {job: " ".join(outcome.notes)})
    return [outcome.summary(), *outcome.notes]


def finish(job: Job, outputs: list[Any], progress: Progress) -> Any:
    return outputs[0]
