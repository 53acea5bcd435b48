"""Decide which rows belong to which object, and explain rows that collide."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_OBJECTS
from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.playground.readers.options import ChoiceNeeded
from models_engine.tables import ROW, listed, quoted
from models_engine.tables.frames import LOST_BY_PANDAS

_NO_ID = ("", "nan", "NaN", "NA", "None", "null")
"""How programs write that a detection has no track. Any but the first may also be a name."""
# A lone animal has one row a frame, but for the odd frame that a person labelled as well.
_MOST_REPEATED_SHARE = 0.02
# Rows without a name are an object's track if they are this many, beside the median object's.
_TRACK_SHARE = 0.5


def choose_identity(spec: TableSpec, rows: pl.DataFrame) -> int:
    """The first id column that tells objects apart. `rows` has each as `id<index>`."""
    names = spec.table.names
    tracks = columns.matching(names, columns.TRACKS)
    for at in spec.ids:
        cells = rows[f"id{at}"].drop_nulls()
        if at in tracks or len(spec.ids) == 1 or 1 < cells.n_unique() < len(cells):
            return at
    return spec.ids[0]


def identify(spec: TableSpec, rows: pl.DataFrame, at: int) -> tuple[list[str], NDArray[np.int16]]:
    """The names in id column `at`, in natural order, and each row's index among them, or -1."""
    cells, column = rows[f"id{at}"], spec.table.names[at]
    assert isinstance(cells.dtype, pl.Categorical)
    categories = cells.dtype.categories.to_series()
    empty = len(categories)
    numbers = cells.to_physical().fill_null(empty).to_numpy()
    used = np.zeros(empty + 1, bool)
    used[numbers] = True
    spellings = categories.filter(used[:-1])
    if len(spellings) > MAX_OBJECTS or len(spellings) > max(0.9 * len(cells), 10):
        raise ChoiceNeeded(
            f"Column {quoted(column)} has {len(spellings):,} different values in {len(cells):,} "
            f"rows, so it numbers rows or passes the limit of {MAX_OBJECTS:,} objects. Choose the "
            "column that says which object a row is about.",
            "id_column",
        )
    cleaned = [_clean(cell) for cell in spellings]
    names = sorted(set(cleaned) - {*_NO_ID, *spec.no_id}, key=natural_order)
    is_doubtful = used[-1] or not set(cleaned).isdisjoint(_NO_ID)
    if is_doubtful and (names or not spec.untracked_is_one):
        ids = cells.cast(pl.String).replace_strict(spellings, cleaned, default="")
        names = sorted(names + _named_as_no_id(spec, rows, ids, names), key=natural_order)
    if not names:
        if spec.untracked_is_one and _is_one_at_a_time(rows):
            return ["animal"], np.zeros(rows.height, np.int16)
        raise ChoiceNeeded(
            f"Column {quoted(column)} names no tracks: the detections have not been linked into "
            "objects. Run the tracking step and export again, or choose another id column.",
            "id_column",
        )
    index = {name: code for code, name in enumerate(names)}
    codes = np.full(empty + 1, -1, np.int16)
    codes[np.flatnonzero(used[:-1])] = [index.get(name, -1) for name in cleaned]
    return _merge_spellings(names, codes[numbers], rows, spec.notes)


def _named_as_no_id(
    spec: TableSpec, rows: pl.DataFrame, ids: pl.Series, others: list[str]
) -> list[str]:
    """Those of `_NO_ID` that are names here, as NA may be someone's initials.

    An object is in one place at a time. In a file it must also have a track's worth of rows,
    whereas a DataFrame has its own way to leave a cell empty.
    """
    counts = dict(ids.value_counts().iter_rows())
    enough = _TRACK_SHARE * np.median([counts[name] for name in others] or [0])
    single = [id for id in _NO_ID if id in counts and _is_one_at_a_time(rows.filter(ids == id))]
    is_frame = spec.table.grid.is_frame
    if is_frame and "" in single and others and counts[""] >= enough:
        raise InputError(
            f"The {counts['']:,} rows without an id look like one object's track. Give them an id, "
            f"or remove them. {LOST_BY_PANDAS}"
        )
    names = [id for id in single if id and (is_frame or counts[id] >= enough)]
    spec.notes += [f"{quoted(name)} was read as an object's name." for name in names]
    return names


def _is_one_at_a_time(rows: pl.DataFrame) -> bool:
    return rows.n_unique(_moment(rows)) >= (1 - _MOST_REPEATED_SHARE) * rows.height


def _moment(rows: pl.DataFrame) -> list[str]:
    """The columns in which two rows of one object must differ."""
    return [name for name in ("time", "part") if name in rows.columns]


def loosely(name: str) -> str:
    """What remains the same when a name is typed again: "Cat", "cat." and "ｃａｔ" give "cat"."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")


def _merge_spellings(
    names: list[str], codes: NDArray[np.int16], rows: pl.DataFrame, notes: list[str]
) -> tuple[list[str], NDArray[np.int16]]:
    """Spellings of one name are one object, unless they are seen together, as A and a may be."""
    alike: dict[str, list[int]] = {}
    for code, name in enumerate(names):
        alike.setdefault(loosely(name), []).append(code)
    if len(alike) == len(names):
        return names, codes
    groups = np.array([alike[loosely(name)][0] for name in names] + [-1], np.int16)
    seen = rows.select(_moment(rows)).with_columns(code=codes, group=groups[codes]).unique()
    together = set(seen.filter(seen.drop("code").is_duplicated())["group"])
    counts, kept = np.bincount(codes[codes >= 0]), list(names)
    for spellings in alike.values():
        if len(spellings) > 1 and spellings[0] not in together:
            usual = names[max(spellings, key=lambda code: counts[code])]
            notes.append(f"{listed([names[code] for code in spellings])} were read as one object.")
            for code in spellings:
                kept[code] = usual
    merged = sorted(set(kept), key=natural_order)
    index = {name: code for code, name in enumerate(merged)}
    return merged, np.array([index[name] for name in kept] + [-1], np.int16)[codes]


def _clean(cell: str) -> str:
    """Whole numbers lose the decimals that numeric exports add: 7.0 and 7.000e+00 are 7."""
    if re.fullmatch(r"-?\d{1,15}[.,](0+|\d+[eE]\+?\d\d?)", cell):
        number = float(cell.replace(",", "."))
        if number.is_integer():
            return str(int(number))
    return " ".join(unicodedata.normalize("NFC", cell).split())[:200]


@lru_cache(maxsize=4096)  # the clips of a file are sorted again for each that is read
def natural_order(name: str) -> tuple[list[str], str]:
    """Sorts `fish 2` before `fish 10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def explain_collision(
    spec: TableSpec, rows: pl.DataFrame, pair: list[int], name: str
) -> InputError:
    """Why two rows give one object two positions. `rows` has ROW, `time` and `code`."""
    names = spec.table.names
    first, second = sorted(pair)
    whose = f" for object {quoted(name)}" if spec.ids else ""
    clash = f"Rows {first} and {second} give different positions{whose} at the same time"
    taken = {spec.time or 0, *spec.ids}
    taken |= {at for point in spec.points for at in (point.x, point.y)}
    others = {f"other{at}": at for at in range(len(names)) if at not in taken}
    others = dict(list(others.items())[:20])
    if others:
        rows = rows.join(spec.table.read(others | {"when": spec.time or 0}), on=ROW)
    for count, other in sorted((rows[other].n_unique(), other) for other in others):
        if count * 2 <= rows.height and rows.n_unique(["time", "code", other]) > 0.99 * rows.height:
            return ChoiceNeeded(
                f"{clash}. Column {quoted(names[others[other]])} tells them apart. If it names "
                f"objects, choose it as the id column; if it names {count:,} separate recordings, "
                "save each as a file of its own.",
                "id_column",
            )
    if spec.format == "trackmate":
        return InputError(f"{clash}. Track again without splitting and merging.")
    return InputError(
        f"{clash}. A file holds one recording, with one row for each object and time. Check "
        "that it has an id column, and that times were not rounded."
    )
