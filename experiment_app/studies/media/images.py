"""Checking an image, and writing it anew without its metadata."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

from experiment_app.studies.media.videos import CONVERT
from models_engine.errors import InputError

MAX_IMAGE_PIXELS = 50_000_000
IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")


def rewrite_image(content: bytes, path: Path) -> str | None:
    """The copy's content type, or None if it is no image. Only a JPEG is compressed again."""
    from PIL import Image, ImageOps, JpegImagePlugin, UnidentifiedImageError

    too_large = InputError(f"It has more than {MAX_IMAGE_PIXELS // 10**6} million pixels.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about size and EXIF, which we deal with
            image = Image.open(BytesIO(content), formats=IMAGE_FORMATS)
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
    return f"image/{options['format'].lower()}"


def image_metadata(content: bytes) -> object:
    """Its format, and all that it holds besides the picture."""
    from PIL import Image

    with warnings.catch_warnings(action="ignore"):
        image = Image.open(BytesIO(content), formats=IMAGE_FORMATS)
        image.load()  # A PNG may have texts after its pixels.
    extras = [getattr(image, name, None) for name in ("applist", "private_chunks")]  # JPEG's, PNG's
    return image.format, image.info, extras
