"""Import an uploaded file of judgments.

The upload travels, compressed, as the inputs of the job's one piece. So any host's worker can
read it, and it is deleted however the job ends.
"""

import base64
import tempfile
import zlib
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from models_engine.errors import InputError
from models_engine.progress import Progress

MAX_UPLOAD_MB = 256
MAX_COMPRESSED_MB = 20


def start(study: Study, user: User, upload: "UploadedFile[bytes]") -> Job:
    name = upload.name or "upload"
    if (upload.size or 0) > MAX_UPLOAD_MB * 2**20:
        raise InputError(f"The file is larger than {MAX_UPLOAD_MB} MB. Split it.", source=name)
    packer, packed = zlib.compressobj(), bytearray()
    for chunk in upload.chunks():
        packed += packer.compress(chunk)
        if len(packed) > MAX_COMPRESSED_MB * 2**20:
            raise InputError(
                f"Even compressed, the file is larger than {MAX_COMPRESSED_MB} MB. Split it, or "
                "use the command `chaselab import_judgments`.",
                source=name,
            )
    content = base64.b64encode(packed + packer.flush()).decode()
    return start_job("importing", user, {"file": name}, [content], study.team_id)


def latest(study: Study) -> Job | None:
    return Job.objects.filter(kind="importing", team=study.team_id).order_by("created_at").last()


def work(job: Job, content: str, progress: Progress) -> list[str]:
    # Imported here because web processes load this module, and must not load polars.
    from experiment_app.operations.importing import import_judgments

    study = Study.objects.get(team=job.team_id)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(zlib.decompress(base64.b64decode(content)))
        actor = job.user or "A deleted account"
        return import_judgments(study, path, actor, job.inputs["file"], progress).sentences()


def finish(job: Job, outputs: list[Any], progress: Progress) -> Any:
    return outputs[0]
