"""A protocol with its videos and images, as a .zip that another installation can load."""

import zipfile
from typing import IO

from experiment_app.models import Study, Version
from experiment_app.studies.media.storing import read_media
from models_engine.stimuli import MediaFile


def write_zip(study: Study, holder: Study | Version, file: IO[bytes]) -> None:
    """`holder` is the study itself, for its present protocol, or one of its versions."""
    protocol = holder.protocol
    stimuli = (*protocol.stimulus_set, *protocol.extra_set)
    files = {each.file: each.sha256 for each in stimuli if isinstance(each, MediaFile)}
    media = {each.sha256: each for each in study.media.all()}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("protocol.json", holder.protocol_json, zipfile.ZIP_DEFLATED)
        for name, sha256 in files.items():
            with archive.open(name, "w") as member:
                member.writelines(read_media(media[sha256]))
