"""Small copies of a study's images, to label the axes of its figures."""

from functools import lru_cache
from io import BytesIO

from experiment_app.models import Media, Study
from experiment_app.studies.media.storing import read_media
from models_engine.figures.labels import MAX_THUMBNAILS
from models_engine.figures.thumbnails import Thumbnail, photograph
from models_engine.stimuli import StimulusSet
from models_engine.stimuli.media import Image as ImageStimulus

LONGEST_SIDE = 160
"""In pixels: enough for 300 to the inch at the size that figures print them."""
# A web process makes them, once. A heavier set goes without, so that it never takes long.
MAX_BYTES = 50 * 10**6
MAX_PIXELS = 150 * 10**6


def image_thumbnails(study: Study, stimuli: StimulusSet) -> dict[str, Thumbnail]:
    """By stimulus id. Empty if there are no images, or too many or too large ones."""
    checksums = {each.id: each.sha256 for each in stimuli if isinstance(each, ImageStimulus)}
    if not checksums or len(stimuli) > MAX_THUMBNAILS:
        return {}
    files = study.media.filter(sha256__in=checksums.values()).order_by("pk")
    made = _thumbnails(tuple((file.sha256, file) for file in files))
    return {id: made[checksum] for id, checksum in checksums.items() if checksum in made}


@lru_cache(maxsize=8)
def _thumbnails(files: tuple[tuple[str, Media], ...]) -> dict[str, Thumbnail]:
    from PIL import Image

    if sum(file.size for _, file in files) > MAX_BYTES:
        return {}
    images = {checksum: Image.open(BytesIO(b"".join(read_media(file)))) for checksum, file in files}
    for image in images.values():
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a JPEG then decodes at a smaller size
    if sum(image.width * image.height for image in images.values()) > MAX_PIXELS:
        return {}
    made = {}
    while images:  # each is let go once it has been decoded
        checksum, image = images.popitem()
        small, jpeg = image.convert("RGBA"), BytesIO()
        small.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        on_white = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
        on_white.convert("RGB").save(jpeg, "JPEG")
        made[checksum] = photograph(jpeg.getvalue(), *small.size)
    return made
