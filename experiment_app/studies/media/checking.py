"""Checking that a file is a video or image that today's browsers show, and removing its metadata.

A title, a comment or a camera's location could tell participants what a clip is meant to show, or
identify someone. So each file is written anew with nothing but its picture and sound.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from experiment_app.studies.media.images import image_metadata, rewrite_image
from experiment_app.studies.media.videos import rewrite_video, video_metadata, video_seconds
from models_engine.errors import InputError, naming

MAX_MEDIA_BYTES = 50 * 2**20
MAX_STUDY_BYTES = 2 * 2**30
SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".png", ".jpg", ".jpeg", ".webp", ".gif")


@dataclass(frozen=True)
class CheckedFile:
    path: Path
    """Where the bytes to store are."""
    sha256: str
    content_type: str
    size: int
    seconds: float


def check_media(file: IO[bytes], name: str, scratch: Path, sha256: str = "") -> CheckedFile:
    """Check a file by its content, whatever its name says, and write what to store into `scratch`.

    `sha256` is what a protocol expects the file's checksum to be. If the file has no metadata, as
    in a downloaded study, it is then kept byte for byte, so that the protocol keeps its hash.
    """
    path = scratch / "being-checked"
    with naming(name):
        size = file.seek(0, 2)
        if not 0 < size <= MAX_MEDIA_BYTES:
            cause = f"larger than the limit of {MAX_MEDIA_BYTES >> 20} MB" if size else "empty"
            raise InputError(f"The file is {cause}.")
        file.seek(0)
        given = file.read()
        if sha256 and hashlib.sha256(given).hexdigest() != sha256:
            raise InputError(
                'This is not the file that the protocol was made with. To use it, delete "sha256".'
            )
        content_type = rewrite_image(given, path) or rewrite_video(given, path)
        content, is_video = path.read_bytes(), content_type.startswith("video/")
        metadata = video_metadata if is_video else image_metadata
        if sha256 and metadata(given) == metadata(content):
            path.write_bytes(content := given)
        if len(content) > MAX_MEDIA_BYTES:
            raise InputError(
                f"Without its metadata, it is above the limit of {MAX_MEDIA_BYTES >> 20} MB."
            )
    found, seconds = hashlib.sha256(content).hexdigest(), video_seconds(content) if is_video else 0
    return CheckedFile(path.replace(scratch / found), found, content_type, len(content), seconds)


def require_room(size: int) -> None:
    if size > MAX_STUDY_BYTES:
        raise InputError(f"A study holds at most {MAX_STUDY_BYTES >> 30} GB of videos and images.")
