"""Checking that a file is a video or image that today's browsers show, and removing its metadata.

A title, a comment or a camera's location could tell participants what a clip is meant to show, or
identify someone. So each file is written anew with nothing but its picture and sound.
"""

import hashlib
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from models_engine.errors import InputError

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.stream import Stream

MAX_MEDIA_BYTES = 50 * 2**20
MAX_STUDY_BYTES = 2 * 2**30
MAX_SECONDS = 600
MAX_FRAMES = 120 * MAX_SECONDS
MAX_VIDEO_PIXELS = 4096 * 2160
MAX_IMAGE_PIXELS = 50_000_000
SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".png", ".jpg", ".jpeg", ".webp", ".gif")

CONTAINER_OF_CODEC = {"h264": "mp4", "vp8": "webm", "vp9": "webm"}
SOUND_CODECS = {"mp4": ("aac", "mp3", "mp3float"), "webm": ("opus", "vorbis")}
IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
CONVERT = "Convert it with: ffmpeg -i INPUT -c:v libx264 -pix_fmt yuv420p -c:a aac OUTPUT.mp4"
UNKNOWN = (
    "This is not a video (MP4, MOV, WebM or MKV) or an image (PNG, JPEG, WebP or GIF), or it is "
    "damaged."
)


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

    `sha256` is given for a file that Chaselab has stored before, as in a downloaded study. It is
    kept byte for byte, so that the protocol keeps its hash.
    """
    size = file.seek(0, 2)
    if not 0 < size <= MAX_MEDIA_BYTES:
        cause = f"larger than the limit of {MAX_MEDIA_BYTES >> 20} MB" if size else "empty"
        raise InputError(f"The file is {cause}.", source=name)
    path = scratch / "being-checked"
    try:
        content_type, seconds = _rewrite_image(file, path) or _rewrite_video(file, path)
    except InputError as error:
        raise InputError(*error.problems, source=name) from None
    if sha256:
        file.seek(0)
        path.write_bytes(file.read())
    content = path.read_bytes()
    found = hashlib.sha256(content).hexdigest()
    if sha256 and found != sha256:
        problem = (
            'This is not the file that the protocol was made with. To use it, delete "sha256".'
        )
        raise InputError(problem, source=name)
    if len(content) > MAX_MEDIA_BYTES:
        problem = f"Without its metadata, it is above the limit of {MAX_MEDIA_BYTES >> 20} MB."
        raise InputError(problem, source=name)
    return CheckedFile(path.replace(scratch / found), found, content_type, len(content), seconds)


def require_room(size: int) -> None:
    if size > MAX_STUDY_BYTES:
        raise InputError(f"A study holds at most {MAX_STUDY_BYTES >> 30} GB of videos and images.")


def _rewrite_image(file: IO[bytes], path: Path) -> tuple[str, float] | None:
    """None if it is no image. Only a JPEG loses anything, and that at its own quality."""
    from PIL import Image, ImageOps, JpegImagePlugin, UnidentifiedImageError

    too_large = InputError(f"It has more than {MAX_IMAGE_PIXELS // 10**6} million pixels.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about size and EXIF, which we deal with
            image = Image.open(file, formats=IMAGE_FORMATS)
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(image)
        options: dict[str, Any] = {"format": "PNG"}
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            sampling = JpegImagePlugin.get_sampling(image)
            options = {"format": "JPEG", "qtables": image.quantization, "subsampling": sampling}
        elif getattr(image, "is_animated", False):
            raise InputError(f"An animated image cannot be paused or timed. {CONVERT}")
        upright.info = {k: v for k, v in image.info.items() if k in ("transparency", "icc_profile")}
        upright.save(path, icc_profile=upright.info.get("icc_profile"), **options)
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise too_large from None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError):
        raise InputError("The image is damaged or cut short.") from None
    return f"image/{options['format'].lower()}", 0


def _rewrite_video(file: IO[bytes], path: Path) -> tuple[str, float]:
    """The frames are copied as they are, so nothing is lost."""
    import av

    file.seek(0)
    try:
        # Other formats include playlists, which would make FFmpeg open the files that they name.
        source = av.open(
            file, "r", options={"format_whitelist": "mov,matroska"}, metadata_errors="ignore"
        )
    except (av.FFmpegError, OSError):
        raise InputError(UNKNOWN) from None
    with source:
        container, streams = _playable_streams(source)
        try:
            seconds = _copy_streams(source, streams, container, path)
        except (av.FFmpegError, OSError):
            raise InputError("The video is damaged or cut short.") from None
    return f"video/{container}", seconds


def _playable_streams(source: "InputContainer") -> tuple[str, list["Stream"]]:
    """The container that browsers need for its picture, and the streams to keep."""
    if not source.streams.video:
        raise InputError("The file has no picture.")
    video, sounds = source.streams.video[0], source.streams.audio[:1]
    codec, *sound = (
        each.codec_context.name if each.codec_context else "an unknown codec"
        for each in (video, *sounds)
    )
    if codec not in CONTAINER_OF_CODEC:
        raise InputError(f"Not every browser plays {codec}; use H.264, VP8 or VP9. {CONVERT}")
    container, picture = CONTAINER_OF_CODEC[codec], video.codec_context
    if picture.format is None:
        raise InputError("The video is damaged or cut short.")
    if picture.format.name not in ("yuv420p", "yuvj420p"):
        raise InputError(f"Not every browser plays the colours {picture.format.name}. {CONVERT}")
    if picture.width * picture.height > MAX_VIDEO_PIXELS:
        raise InputError(f"It is {picture.width} × {picture.height}; the limit is 4096 × 2160.")
    if sound and sound[0] not in SOUND_CODECS[container]:
        raise InputError(f"Not every browser plays its sound, which is {sound[0]}. {CONVERT}")
    return container, [video, *sounds]


def _copy_streams(
    source: "InputContainer", streams: list["Stream"], container: str, path: Path
) -> float:
    """Decode every frame on the way, as a browser will. Returns the length in seconds."""
    import av

    too_long = InputError(f"It is above the limit of {MAX_SECONDS} s or {MAX_FRAMES:,} frames.")
    video, frames, end = streams[0], 0, 0.0
    declared = (source.duration or 0) / av.time_base
    if video.duration and video.time_base:
        declared = float(video.duration * video.time_base)
    if declared > MAX_SECONDS:
        raise too_long
    start = max(source.start_time or 0, 0) / av.time_base  # pauses count from the first frame
    video.codec_context.options = {"err_detect": "explode"}
    # bitexact leaves out the date and FFmpeg's version, so one input always gives one output.
    options = {"fflags": "+bitexact"} | ({"movflags": "+faststart"} if container == "mp4" else {})
    with av.open(str(path), "w", container, container_options=options) as copy:
        copies = {each.index: copy.add_stream_from_template(each) for each in streams}
        for packet in source.demux(streams):
            if packet.stream.index == video.index:
                frames += len(packet.decode())
            if packet.is_corrupt:
                raise InputError("The video is damaged or cut short.")
            if packet.pts is None:  # the empty packet that ends each stream
                continue
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if frames > MAX_FRAMES or end - start > MAX_SECONDS + 1:
                raise too_long
            shift = round(start / packet.time_base)
            packet.pts -= shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            packet.stream = copies[packet.stream.index]
            copy.mux(packet)
    if frames < 2:
        raise InputError("The video has fewer than two frames. Save a still as an image.")
    if end < declared - 0.5:
        raise InputError(f"The video is cut short: it stops at {end:.1f} of {declared:.1f} s.")
    return round(end - start, 3)
