"""Stimuli as static/js/stimuli/ draws them on researchers' pages."""

from django.urls import reverse

from models_engine.stimuli import AnyStimulus, MediaFile
from models_engine.stimuli.base import Json


def media_folder(link: str) -> str:
    """The address that the checksum of one of a study's videos or images is added to."""
    return reverse("participate", args=[link]) + "media/"


def page_scene(stimulus: AnyStimulus, link: str = "") -> Json:
    """With agent a in red, b in green and so on. A video or image needs its study's `link`."""
    scene = stimulus.scene(stimulus.agents)
    if isinstance(stimulus, MediaFile):
        scene["url"] = media_folder(link) + stimulus.sha256
    return scene
