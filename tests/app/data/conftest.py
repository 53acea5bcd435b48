import subprocess
import sys
import zipfile

import pytest

from tests.app.data.studies import EVERYTHING
from tests.downloads import command
from tests.people import open_protocol


@pytest.fixture
def everything(owner):
    return open_protocol(owner, **EVERYTHING)


@pytest.fixture
def bring_to(tmp_path):
    """Imports lines into a study, and returns what the command said."""

    def run(study, *lines):
        (tmp_path / "in.csv").write_text("\n".join(lines), newline="")
        return command("import_judgments", study.slug, tmp_path / "in.csv")

    return run


@pytest.fixture
def unpack(tmp_path):
    """Unpacks a study's archive into the folder `a`, and returns its texts by name."""

    def run(study, source="live", *options):
        command("export", study.slug, "--archive", tmp_path / "a.zip", "--source", source, *options)
        with zipfile.ZipFile(tmp_path / "a.zip") as archive:
            archive.extractall(tmp_path / "a")
            return {
                name: archive.read(name).decode(errors="replace") for name in archive.namelist()
            }

    return run


@pytest.fixture
def reproduce(tmp_path):
    """Runs the unpacked script without site-packages, as on a machine that has only Python."""
    script = [sys.executable, "-I", "-S", tmp_path / "a/reproduce.py"]
    return lambda: subprocess.run(script, capture_output=True, text=True)
