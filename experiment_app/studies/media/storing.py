"""Keeping a study's videos and images in the database, for as long as a study shows them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from experiment_app.models import Media, MediaChunk, Study
from experiment_app.storage.chunks import CHUNK_BYTES, delete_chunks, read_chunks
from experiment_app.storage.transactions import short_transaction
from experiment_app.studies.media.checking import CheckedFile, require_room

ABANDONED_AFTER = timedelta(hours=1)


@contextmanager
def stored(files: Iterable[CheckedFile]) -> Iterator[list[Media]]:
    """Store files for a study to take within the block. Those that none takes are deleted.

    Use it outside any transaction, so that participants' saves get their turn meanwhile.
    """
    delete_unused(Media.objects.filter(created_at__lt=timezone.now() - ABANDONED_AFTER))
    rows: list[Media] = []
    try:
        for file in files:
            facts = {name: value for name, value in vars(file).items() if name != "path"}
            rows.append(Media.objects.create(**facts))
            with file.path.open("rb") as content:
                for number, data in enumerate(iter(partial(content.read, CHUNK_BYTES), b"")):
                    with short_transaction():
                        MediaChunk.objects.create(media=rows[-1], number=number, data=data)
        yield rows
    finally:
        delete_unused(rows)


def keep_shown(study: Study, offered: Iterable[Media] = ()) -> None:
    """Give a locked study exactly the files that its protocol or one of its versions shows."""
    held = {each.sha256: each for each in study.media.all()}
    available = {each.sha256: each for each in offered} | held
    if not available:
        return
    shown = set(study.protocol.media)
    if not shown >= held.keys():
        shown.update(*(version.protocol.media for version in study.versions.iterator(1)))
    kept = [each for sha256, each in available.items() if sha256 in shown]
    require_room(sum(each.size for each in kept))
    study.media.set(kept)
    transaction.on_commit(partial(delete_unused, held.values()))


def delete_unused(candidates: Iterable[Media]) -> None:
    unused = set(Media.objects.filter(studies=None).values_list("pk", flat=True))
    for media in candidates if unused else ():
        if media.pk in unused:
            delete_chunks(media.chunks.all())
            Media.objects.filter(pk=media.pk).delete()


def read_media(media: Media, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """Its bytes from `start` up to `stop`, a chunk at a time."""
    stop = media.size if stop is None else stop
    first, last = start // CHUNK_BYTES, (stop - 1) // CHUNK_BYTES
    chunks = read_chunks(media.chunks.filter(number__range=(first, last)))
    for number, data in enumerate(chunks, first):
        offset = number * CHUNK_BYTES
        yield data[max(start - offset, 0) : stop - offset]
