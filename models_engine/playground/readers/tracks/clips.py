"""Pick one recording from a file that holds several."""

import polars as pl

from models_engine.errors import InputError
from models_engine.playground.readers.options import ChoiceNeeded, Layout
from models_engine.playground.readers.tracks.identities import natural_order
from models_engine.tables import listed, quoted

_MOST_OFFERED = 1000


def choose_clip(clips: list[str], wanted: str | None, told_apart_by: str, layout: Layout) -> str:
    layout.clips = tuple(clips[:_MOST_OFFERED])
    if wanted and wanted in clips:
        return wanted
    cause = f"The file holds {len(clips):,} recordings that are told apart by {told_apart_by}"
    cause += f", and none is {quoted(wanted)}" if wanted else ""
    raise ChoiceNeeded(
        f"{cause}. Choose one of {listed(clips)}, or save each as a file of its own.", "clip"
    )


def one_clip(
    rows: pl.DataFrame, keys: dict[str, str], wanted: str | None, layout: Layout, notes: list[str]
) -> pl.DataFrame:
    """The rows of one clip. `keys` maps the columns of `rows` that may name clips to their names.

    Clips that follow each other in time are one recording, unless one is asked for.
    """
    mixed = [key for key in keys if _overlap(rows[key], rows["time"])]
    if wanted and not keys:
        notes.append("No column names clips, so the whole file was read.")
    if not mixed and not (wanted and keys):
        return rows
    key = (mixed or list(keys))[0]
    column = quoted(keys[key])
    names = sorted(rows[key].drop_nulls().unique(), key=natural_order)
    clip = choose_clip(names, wanted, f"column {column}", layout)
    notes.append(f"Only the rows with {quoted(clip)} in column {column} were read.")
    rows = rows.filter(pl.col(key) == clip)
    for key in mixed[1:]:
        if _overlap(rows[key], rows["time"]):
            raise InputError(
                f"Columns {column} and {quoted(keys[key])} together tell recordings apart. "
                "Save each as a file of its own."
            )
    return rows


def _overlap(clips: pl.Series, times: pl.Series) -> bool:
    spans = (
        pl.DataFrame({"clip": clips, "time": times})
        .drop_nulls()
        .group_by("clip")
        .agg(start=pl.col("time").min(), end=pl.col("time").max())
        .sort("start", "end")
    )
    return (spans["start"] < spans["end"].shift()).any()
