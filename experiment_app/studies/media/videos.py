"""Checking that today's browsers play a video, and writing it anew without its metadata."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from models_engine.errors import InputError

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.stream import Stream
    from av.video import VideoStream

MAX_SECONDS = 600
MAX_FRAMES = 120 * MAX_SECONDS
MAX_VIDEO_PIXELS = 4096 * 2160

CONTAINER_OF_CODEC = {"h264": "mp4", "vp8": "webm", "vp9": "webm"}
SOUND_CODECS = {"mp4": ("aac", "mp3", "mp3float"), "webm": ("opus", "vorbis")}
CONVERT = "Convert it with: ffmpeg -i INPUT -c:v libx264 -pix_fmt yuv420p -c:a aac OUTPUT.mp4"
UNKNOWN = (
    "This is not a video (MP4, MOV, WebM or MKV) or an image (PNG, JPEG, WebP or GIF), or it is "
    "damaged."
)
DAMAGED = "The video is damaged or cut short."


def rewrite_video(content: bytes, path: Path) -> str:
    """The copy's content type. The frames are copied as they are, so nothing is lost."""
    import av

    with _open(content) as source:
        container, video, sounds = _playable_streams(source)
        try:
            _copy_streams(source, video, sounds, container, path)
        except (av.FFmpegError, OSError):
            raise InputError(DAMAGED) from None
    return f"video/{container}"


def video_metadata(content: bytes) -> object:
    """The tags of the file and of each stream, less the durations that FFmpeg itself works out."""
    with _open(content) as video:
        parts = (video.metadata, *(stream.metadata for stream in video.streams))
        return [{tag: text for tag, text in tags.items() if tag != "DURATION"} for tags in parts]


def video_seconds(content: bytes) -> float:
    import av

    with _open(content) as video:
        return round((video.duration or 0) / av.time_base, 3)


def _open(content: bytes) -> "InputContainer":
    import av

    # Other formats include playlists, which would make FFmpeg open the files that they name.
    options = {"format_whitelist": "mov,matroska", "export_all": "1", "export_xmp": "1"}
    try:
        return av.open(BytesIO(content), "r", options=options)
    except (av.FFmpegError, OSError):
        raise InputError(UNKNOWN) from None


def _playable_streams(source: "InputContainer") -> tuple[str, "VideoStream", list["Stream"]]:
    """The container that browsers need for its picture, the picture, and any sound to keep."""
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
        raise InputError(DAMAGED)
    if picture.format.name not in ("yuv420p", "yuvj420p"):
        raise InputError(f"Not every browser plays the colours {picture.format.name}. {CONVERT}")
    if picture.width * picture.height > MAX_VIDEO_PIXELS:
        raise InputError(f"It is {picture.width} × {picture.height}; the limit is 4096 × 2160.")
    if sound and sound[0] not in SOUND_CODECS[container]:
        raise InputError(f"Not every browser plays its sound, which is {sound[0]}. {CONVERT}")
    return container, video, [*sounds]


def _copy_streams(
    source: "InputContainer",
    video: "VideoStream",
    sounds: list["Stream"],
    container: str,
    path: Path,
) -> None:
    """Decode every frame on the way, as a browser will."""
    import av

    too_long = InputError(f"It is above the limit of {MAX_SECONDS} s or {MAX_FRAMES:,} frames.")
    streams, frames, end = (video, *sounds), 0, 0.0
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
            if packet.stream_index == video.index:
                frames += len(packet.decode())
            if packet.is_corrupt:
                raise InputError(DAMAGED)
            if packet.pts is None:  # the empty packet that ends each stream
                continue
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if frames > MAX_FRAMES or end - start > MAX_SECONDS + 1:
                raise too_long
            shift = round(start / packet.time_base)
            packet.pts -= shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            packet.stream = copies[packet.stream_index]
            copy.mux(packet)
    if frames < 2:
        raise InputError("The video has fewer than two frames. Save a still as an image.")
    if end < declared - 0.5:
        raise InputError(f"The video is cut short: it stops at {end:.1f} of {declared:.1f} s.")
