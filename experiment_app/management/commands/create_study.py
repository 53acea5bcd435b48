from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from experiment_app.management.base import ChaselabCommand, progress_bar, require_database
from experiment_app.studies.files.reading import file_reader
from experiment_app.studies.lifecycle import create_study, require_free_slug
from experiment_app.studies.media.storing import stored
from models_engine.errors import InputError


class Command(ChaselabCommand):
    help = "Make a draft study from a protocol file. The files that it names lie beside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("protocol", type=Path, help="a .json file, or a .zip that holds one with its files")
        add("--slug", default="", help="its name in commands, and in participants' link")
        add("--title", default="", help="default: the protocol's own, or its file's name")
        add("--owner", metavar="USERNAME", help="default: the administrators")

    def handle(self, *args: Any, **options: Any) -> None:
        require_database()
        path, slug, owner = options["protocol"], options["slug"], _account(options["owner"])
        if slug:
            require_free_slug(slug)
        with (
            progress_bar("Checking files") as progress,
            file_reader(progress=progress) as reader,
            path.open("rb") as file,
        ):
            protocol = reader.protocol(file, str(path), beside=path.parent)
            title = (options["title"] or protocol.title or slug or _named_after(path))[:200]
            with stored(reader.media) as media:
                study = create_study(title, protocol, owner, slug, media, actor="Command line")
        site = settings.PUBLIC_URL or "http://localhost:8000"
        # `reverse` would import every view, which takes as long as the rest of this command.
        self.stdout.write(
            f"Created {study.slug} as a draft. Open it from its dashboard when it is ready.\n"
            f"  Dashboard:         {site}/studies/{study.slug}/\n"
            f"  Participant link:  {site}/s/{study.link}/"
        )


def _account(username: str | None) -> User | None:
    user = User.objects.filter(username=username, is_active=True).first()
    if username and user is None:
        raise InputError(f"--owner: there is no account named “{username}”.")
    return user


def _named_after(path: Path) -> str:
    stem = path.stem.removesuffix(".protocol")
    return path.resolve().parent.name if stem == "protocol" else stem
