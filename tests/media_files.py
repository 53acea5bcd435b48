"""Small videos and images, made on the spot, and studies that show them."""

import io
import json

import av
import numpy as np
from django.core.management import call_command
from PIL import Image

from experiment_app.models import Study

SECRET = "the-red-one-chases"
SLIDER = {"id": "chase", "kind": "slider", "text": "Was it a chase?"}


def video(seconds=1, codec="libx264", format="mp4", pixels="yuv420p", shade=0, sound=None):
    """A square that crosses the picture at 10 frames a second. Its metadata hold SECRET."""
    file = io.BytesIO()
    with av.open(file, "w", format) as container:
        container.metadata["title"] = SECRET
        stream = container.add_stream(codec, rate=10, width=64, height=48, pix_fmt=pixels)
        stream.metadata["handler_name"] = SECRET
        audio = sound and container.add_stream(sound, rate=48_000, layout="mono")
        for number in range(round(10 * seconds)):
            picture = np.full((48, 64, 3), shade, np.uint8)
            picture[20:28, 4 * number % 56 :][:, :8] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
        if audio:
            silence = np.zeros((1, round(48_000 * seconds)), np.int16)
            frame = av.AudioFrame.from_ndarray(silence, layout="mono")
            frame.sample_rate, frame.pts = 48_000, 0
            container.mux([*audio.encode(frame), *audio.encode()])
    return file.getvalue()


def image(format="PNG", shade=0, size=(64, 48), orientation=1):
    """Its EXIF data hold SECRET."""
    picture, file, exif = Image.new("RGB", size, (shade, 90, 200)), io.BytesIO(), Image.Exif()
    exif[0x010E], exif[0x0112] = SECRET, orientation
    picture.save(file, format, exif=exif, comment=SECRET)
    return file.getvalue()


def study_from(folder, entries, files, *arguments, **content):
    """Write a protocol with these stimuli, and `files` beside it, and run `create_study`."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    protocol = {"questions": [SLIDER], "stimuli": {"stimuli": entries}} | content
    (folder / "protocol.json").write_text(json.dumps(protocol))
    call_command("create_study", folder / "protocol.json", *arguments)
    return Study.objects.latest("pk")
