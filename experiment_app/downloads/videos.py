"""The server's part in saving a stimulus as a video. static/js/downloads/videos.js has the rest.

The browser has drawn and encoded the frames. Putting them in an MP4 only copies them, so a web
process can do it. Nothing is stored.
"""

from fractions import Fraction
from typing import IO

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_POST

from experiment_app.downloads.responses import spooled_attachment
from experiment_app.web.refusals import refuse
from models_engine.errors import InputError

FPS = 60
MAX_FRAMES = 20 * 60 * FPS
FAULTY = "The browser did not encode the video properly. Try again, or in a recent Chrome or Edge."


@require_POST
def as_mp4(request: HttpRequest) -> HttpResponseBase:
    """`video` is a raw H.264 stream, of as many frames as `frames` says."""

    def write(file: IO[bytes]) -> str:
        upload = request.FILES.get("video")
        # An encoder that dropped a frame would shift the timing of all the others.
        if upload is None or str(_mux(upload, file)) != request.POST.get("frames"):
            raise InputError(FAULTY)
        return "video.mp4"

    try:
        response = spooled_attachment(write)
    except InputError as error:
        return refuse(request, 400, str(error))
    response["Content-Encoding"] = "identity"  # keeps GZipMiddleware off what is compressed already
    return response


def _mux(stream: IO[bytes], file: IO[bytes]) -> int:
    """Give each frame its time by its number, and count them."""
    import av  # Slow to import.

    frames = 0
    try:
        with av.open(stream, "r", "h264") as source, av.open(file, "w", "mp4") as target:
            encoded = source.streams.video[0]
            if encoded.codec_context.has_b_frames:  # They are not in the order of showing.
                raise InputError(FAULTY)
            track = target.add_stream_from_template(encoded)
            for packet in source.demux(encoded):
                if frames > MAX_FRAMES:
                    raise InputError(f"A video can have {MAX_FRAMES:,} frames.")
                if packet.size:
                    packet.stream, packet.time_base = track, Fraction(1, FPS)
                    packet.pts, packet.dts, packet.duration = frames, frames, 1
                    target.mux(packet)
                    frames += 1
    except av.FFmpegError:
        raise InputError(FAULTY) from None
    if not frames:
        raise InputError(FAULTY)
    return frames
