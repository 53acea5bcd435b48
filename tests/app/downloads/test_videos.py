"""The server's part in saving a video. tests/browser/downloads has the whole."""

import io

import av
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.media_files import video


def raw_stream(profile="baseline"):
    """Ten frames, as a browser sends them."""
    file = io.BytesIO()
    with av.open(file, "w", "h264") as container:
        stream = container.add_stream("libx264", 10, {"profile": profile}, width=16, height=16)
        for _ in range(10):
            container.mux(stream.encode(av.VideoFrame(16, 16, "yuv420p")))
        container.mux(stream.encode())
    return file.getvalue()


def post(client, content, frames=10):
    return client.post("/videos/", {"video": SimpleUploadedFile("blob", content), "frames": frames})


def test_frames_get_their_times_by_their_numbers(owner_client):
    with av.open(io.BytesIO(post(owner_client, raw_stream()).getvalue())) as file:
        assert [round(60 * frame.time, 6) for frame in file.decode()] == list(range(10))


@pytest.mark.parametrize(
    ("content", "frames"),
    [(raw_stream(), 11), (raw_stream("high"), 10), (video(), 10), (b"text", 1), (b"", 0)],
    ids=["a frame dropped", "frames reordered", "another format", "no video", "empty"],
)
def test_a_stream_whose_timing_would_be_wrong_is_refused(owner_client, content, frames):
    response = post(owner_client, content, frames)
    assert response.status_code == 400
    assert "did not encode the video properly" in response.json()["detail"]
