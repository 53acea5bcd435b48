"""Videos and images: what is accepted, what is served, and when they go."""

import hashlib
import io
import zipfile
from functools import partial

import av
import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from PIL import Image

from experiment_app.models import Media, MediaChunk, Study
from experiment_app.studies.lifecycle import copy_study, delete_study, edit_protocol, freeze
from experiment_app.studies.media import checking, images, videos
from models_engine.errors import InputError
from tests.media_files import SECRET, image, study_from, video
from tests.people import SMALL_SET, everything_stored


def check(content, folder):
    return checking.check_media(io.BytesIO(content), "clip", folder)


def frames(content):
    with av.open(io.BytesIO(content)) as container:
        return np.array([frame.to_ndarray() for frame in container.decode(video=0)])


def served(client, study, **headers):
    [sha256] = study.protocol.media
    return client.get(reverse("media", args=[study.link, sha256]), headers=headers)


@pytest.fixture
def filmed(owner, tmp_path):
    entries = [{"id": "one", "file": "clips/chase.mp4"}]
    return study_from(tmp_path, entries, {"clips/chase.mp4": video()}, "--owner=owner")


@pytest.mark.parametrize(
    ("options", "content_type"),
    [
        ({}, "video/mp4"),
        ({"format": "mov", "sound": "aac"}, "video/mp4"),
        ({"format": "matroska"}, "video/mp4"),
        ({"format": "webm", "codec": "libvpx-vp9", "sound": "libopus"}, "video/webm"),
        ({"format": "webm", "codec": "libvpx"}, "video/webm"),
    ],
)
def test_a_video_keeps_every_frame_and_loses_its_metadata(options, content_type, tmp_path):
    given = video(**options)
    checked = check(given, tmp_path)
    kept = checked.path.read_bytes()
    assert (checked.content_type, checked.seconds) == (content_type, pytest.approx(1, abs=0.05))
    assert SECRET.encode() in given
    assert SECRET.encode() not in kept
    assert np.array_equal(frames(kept), frames(given))
    assert check(given, tmp_path).sha256 == checked.sha256


def test_a_video_is_accepted_whatever_the_encoding_of_its_tags(tmp_path):
    latin_1 = SECRET.replace("e", "é").encode("latin-1")
    given = video().replace(SECRET.encode(), latin_1)
    assert videos.video_metadata(given) != videos.video_metadata(video())
    assert latin_1 not in check(given, tmp_path).path.read_bytes()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_an_image_is_turned_upright_and_loses_its_metadata(format, tmp_path):
    given = image(format, orientation=6)
    kept = check(given, tmp_path).path.read_bytes()
    assert SECRET.encode() in given
    assert SECRET.encode() not in kept
    picture = Image.open(io.BytesIO(kept))
    assert picture.size == (48, 64)
    assert picture.getpixel((9, 9)) == pytest.approx((0, 90, 200), abs=4)


FILES = {
    "mp4": video,
    "mov with sound": lambda: video(format="mov", sound="aac"),
    "webm": lambda: video(format="webm", codec="libvpx"),
    **{format: partial(image, format) for format in ("PNG", "JPEG", "WEBP", "GIF")},
}


@pytest.mark.parametrize("make", FILES.values(), ids=FILES)
def test_a_file_loses_its_metadata_even_if_the_protocol_has_its_checksum(
    make, db, client, tmp_path
):
    given = make()
    entry = {"id": "one", "file": "one", "sha256": hashlib.sha256(given).hexdigest()}
    kept = b"".join(served(client, study_from(tmp_path, [entry], {"one": given})))
    assert SECRET.encode() in given
    assert SECRET.encode() not in kept


@pytest.mark.parametrize("make", FILES.values(), ids=FILES)
def test_a_file_that_was_stored_before_keeps_its_checksum_and_its_length(make, tmp_path):
    first = check(make(), tmp_path)
    again = checking.check_media(io.BytesIO(first.path.read_bytes()), "", tmp_path, first.sha256)
    assert again == first


def test_a_clean_file_from_another_encoder_keeps_its_checksum(tmp_path):
    file = io.BytesIO()
    Image.effect_noise((64, 48), 50).save(file, "PNG", compress_level=0)
    sha256 = hashlib.sha256(file.getvalue()).hexdigest()
    assert check(file.getvalue(), tmp_path).sha256 != sha256
    assert checking.check_media(file, "", tmp_path, sha256).sha256 == sha256


def animated():
    file, (first, second) = io.BytesIO(), (Image.new("L", (9, 9), shade) for shade in (0, 255))
    first.save(file, "GIF", save_all=True, append_images=[second])
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a video"),
        (lambda: b"ffconcat version 1.0\nfile other.mp4\n", "not a video"),
        (lambda: video()[:900], "damaged"),
        (lambda: video(9, "libvpx", "webm")[:-1500], "cut short"),
        (lambda: (whole := video())[:760] + bytes(90) + whole[850:], "damaged"),
        (lambda: video(codec="mpeg4"), "Not every browser plays mpeg4"),
        (lambda: video(pixels="yuv444p"), "yuv444p"),
        (lambda: video(format="mov", sound="pcm_s16le"), "its sound"),
        (lambda: video(seconds=0.1), "fewer than two frames"),
        (lambda: image(size=(900, 900))[:-900], "cut short"),
        (animated, "animated"),
    ],
)
def test_what_a_browser_could_not_show_is_refused(make, cause, tmp_path):
    with pytest.raises(InputError, match=f"^clip: .*{cause}"):
        check(make(), tmp_path)


@pytest.mark.parametrize(
    ("module", "limit", "make"),
    [
        (checking, "MAX_MEDIA_BYTES", video),
        (videos, "MAX_SECONDS", lambda: video(seconds=6)),
        (videos, "MAX_FRAMES", video),
        (videos, "MAX_VIDEO_PIXELS", video),
        (images, "MAX_IMAGE_PIXELS", image),
    ],
)
def test_the_limits_hold(module, limit, make, tmp_path, monkeypatch):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(InputError, match=r"limit|more than"):
        check(make(), tmp_path)


def test_a_file_is_served_only_for_its_study_and_says_nothing_of_itself(filmed, study, client):
    response = served(client, filmed, accept_encoding="gzip")
    assert frames(b"".join(response)).shape[0] == 10
    assert (response["Content-Type"], response.cookies) == ("video/mp4", {})
    assert "immutable" in response["Cache-Control"]
    assert "chase" not in str(response.headers)
    [sha256] = filmed.protocol.media
    assert client.get(reverse("media", args=[study.link, sha256])).status_code == 404


def test_ranges_are_served_across_chunks(db, tmp_path, client):
    noise, file = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8), io.BytesIO()
    Image.fromarray(noise).save(file, "PNG")
    study = study_from(tmp_path, [{"id": "n", "file": "n.png"}], {"n.png": file.getvalue()})
    whole = b"".join(served(client, study))
    assert np.array_equal(Image.open(io.BytesIO(whole)), noise)
    parts = {"0-1": whole[:2], "1048570-2097160": whole[1048570:2097161], "-5": whole[-5:]}
    for wanted, part in (parts | {"2097152-": whole[2097152:]}).items():
        response = served(client, study, range=f"bytes={wanted}")
        assert (response.status_code, b"".join(response)) == (206, part)
    assert served(client, study, range="bytes=9999999-").status_code == 416


def test_a_file_stays_while_any_study_or_version_shows_it(
    filmed, owner, django_capture_on_commit_callbacks
):
    copy = copy_study(filmed, owner)
    freeze(filmed)
    with django_capture_on_commit_callbacks(execute=True):
        for each in (filmed, copy):
            edit_protocol(each, owner, stimuli=SMALL_SET)
    assert list(Media.objects.get().studies.all()) == [filmed]
    with django_capture_on_commit_callbacks(execute=True):
        delete_study(filmed)
    assert (Media.objects.count(), MediaChunk.objects.count()) == (0, 0)


def test_a_downloaded_study_loads_elsewhere_with_its_hash(filmed, owner_client, client, tmp_path):
    content = b"".join(owner_client.get(reverse("protocol-zip", args=[filmed.slug])))
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["protocol.json", "clips/chase.mp4"]
    (tmp_path / "theirs.zip").write_bytes(content)
    call_command("create_study", tmp_path / "theirs.zip")
    replica = Study.objects.get(slug="theirs")
    assert replica.protocol.digest == filmed.protocol.digest
    assert b"".join(served(client, replica)) == b"".join(served(client, filmed))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"file": "gone.png"}, "There is no file gone.png"),
        ({"file": "../outside.png"}, "outside the protocol’s folder"),
        ({"file": "link.png"}, "outside the protocol’s folder"),
        ({"file": ["a.png"]}, "not the name of a file"),
        ({"file": "a.png", "kind": "video"}, 'a.png: Its "kind" is image, not video'),
        ({"file": "a.png", "sha256": "0" * 64}, "not the file that the protocol was made with"),
        ({"file": "a.png", "colour": "red"}, "'colour' .* is not read"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_is_stored(db, tmp_path, entry, cause):
    (tmp_path / "outside.png").write_bytes(image())
    (folder := tmp_path / "study").mkdir()
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    before, entries = everything_stored(), [{"id": "good", "file": "a.png"}, {"id": "bad"} | entry]
    with pytest.raises(CommandError, match=f"protocol.json: stimuli: .*{cause}") as refusal:
        study_from(folder, entries, {"a.png": image()})
    assert "'bad'" in str(refusal.value)
    assert everything_stored() == before
