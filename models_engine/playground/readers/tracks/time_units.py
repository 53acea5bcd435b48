"""Turn frame numbers, clock times and dates into seconds."""

import numpy as np
import polars as pl

from models_engine.errors import InputError
from models_engine.playground.motion.arrays import Floats
from models_engine.playground.readers.options import SECONDS_IN, ChoiceNeeded
from models_engine.tables import ROW, quoted

EPOCH_FROM = 1e8  # Times past three years count from 1970, not from the start of a recording.
_LONGEST_FRAME_STEP = 8  # Longer steps are more often milliseconds than skipped frames.
_FEWEST_FRAMES = 30  # So few samples, were they frames, would be too short to be a recording.
_DAY = 86400.0
_CLOCK = r"^(?:(?<d>\d+) DAYS?,? )?(?:(?<h>\d+):)?(?<m>\d+):(?<s>[0-5]\d(?:\.\d+)?) ?(?<p>[AP]M)?$"
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
_NAMED_DATES = ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
_HOURS = (" %H:%M:%S%.f", " %H:%M:%S%.f%#z", " %I:%M:%S%.f %p", " %H:%M", " %I:%M %p", "")


def infer_unit(times: Floats, step: float, column: str, fps: float | None) -> str:
    """The unit of a column named only `t` or `time`, from its sorted values and usual step."""
    middle = times[times.size // 2]
    for unit, least in (("ns", 1e17), ("us", 1e14), ("ms", 1e11), ("s", EPOCH_FROM)):
        if middle >= least:
            return unit
    integers = (times == np.round(times)).all()
    if fps and integers and step < _LONGEST_FRAME_STEP:
        return "frames"
    may_be_ticks = (integers or step >= 2) and times.size > _FEWEST_FRAMES
    may_be_days = 0 < step < 1e-3 and 20_000 < middle < 80_000
    if step >= _LONGEST_FRAME_STEP or may_be_ticks or may_be_days:
        raise ChoiceNeeded(
            f"Column {quoted(column)} advances by {step:g} a sample and states no unit, so it may "
            "count frames, milliseconds or spreadsheet days rather than seconds. Choose the time "
            'unit, or rename the column "seconds", "ms" or "frame".',
            "time_unit",
        )
    return "s"


def stray_time(seconds: Floats) -> int | None:
    """The index, among sorted times, of one that lies far from the rest, as a typing slip does."""
    if seconds.size < 5:
        return None
    few = max(1, min(seconds.size // 10, max(3, seconds.size // 100)))
    low, high = seconds[few], seconds[-1 - few]
    reach = max(10 * (high - low), 60)
    if seconds[0] < low - reach:
        return 0
    if seconds[-1] > high + reach:
        return int(np.searchsorted(seconds, high + reach, side="right"))
    # However many rows follow it, a leap of years is a change from one clock to another.
    leaps = np.flatnonzero(np.diff(seconds) > max(EPOCH_FROM, (high - low) / 2))
    return int(leaps[0]) + 1 if leaps.size else None


def seconds_per_unit(unit: str, fps: float | None) -> float:
    if unit != "frames":
        return SECONDS_IN.get(unit, 1.0)
    if fps is None:
        raise ChoiceNeeded(
            "The file counts frames, not seconds. Give the video's frame rate, such as 25.",
            "fps",
        )
    return 1 / fps


def parse_clock(rows: pl.DataFrame, column: str, unit: str | None) -> pl.Series:
    """Seconds for the clock times or dates in `rows["time"]`; null where a cell is empty."""
    cells = rows["time"].drop_nulls().unique(maintain_order=True)
    text = (
        cells.str.to_uppercase()
        .str.replace(r"(\d)T(\d)", "$1 $2")
        .str.replace(r"(:\d\d),(\d)", "$1.$2")
        .str.replace(r" ?(Z|UTC)$", "+00:00")
    )
    is_clock = text.str.contains(_CLOCK).sum() * 2 > len(text)
    seconds = _clock_times(text, column, unit) if is_clock else _dates(text, column)
    if seconds.has_nulls():
        cell = cells.filter(seconds.is_null())[0]
        row = rows.filter(pl.col("time") == cell)[ROW][0]
        raise InputError(
            f"Row {row}, column {quoted(column)}: {quoted(cell)} is not a time like the others. "
            "Write times as seconds, as 13:05:59.25 or as 2024-01-31 13:05:59.25."
        )
    return rows["time"].replace_strict(cells, seconds, default=None, return_dtype=pl.Float64)


def _clock_times(text: pl.Series, column: str, unit: str | None) -> pl.Series:
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    days, hours, minutes, seconds = (pl.col(n).cast(pl.Float64, strict=False) for n in "dhms")
    hours = (
        pl.when(pl.col("p").is_null())
        .then(hours)
        .otherwise(hours % 12 + 12 * (pl.col("p") == "PM"))
    )
    total = days.fill_null(0) * _DAY + hours.fill_null(0) * 3600 + minutes * 60 + seconds
    values = parts.select(total).to_series()
    if parts["h"].is_null().all() and not text.str.contains(".", literal=True).any():
        if unit not in ("s", "min"):
            raise ChoiceNeeded(
                f"In column {quoted(column)}, {quoted(text[0])} may be minutes and seconds or "
                "hours and minutes. Choose the time unit of its last part: s or min.",
                "time_unit",
            )
        return values * SECONDS_IN[unit]
    # A clock that passes midnight leaves most of the day unused between its two ends.
    ordered = values.drop_nulls().sort().to_numpy()
    steps = np.diff(ordered)
    if steps.size and steps.max() > _DAY / 2 and ordered[-1] < _DAY:
        return values + (values <= float(ordered[steps.argmax()])).cast(pl.Float64) * _DAY
    return values


def _dates(text: pl.Series, column: str) -> pl.Series:
    def parsed(cells: pl.Series, pattern: str) -> pl.Series:
        moments = cells.str.to_datetime(pattern, time_unit="us", strict=False)
        return moments.dt.epoch("us")

    readings = []
    for date in _DATES + _NAMED_DATES:
        # Midnight may be written as a bare date, so one file can need several patterns.
        ends = pl.concat([text.head(50), text.tail(50)])
        patterns = [date + hour for hour in _HOURS if parsed(ends, date + hour).is_not_null().any()]
        if patterns:
            tried = [parsed(text, pattern) for pattern in patterns]
            micros = pl.select(pl.coalesce(tried)).to_series()
            readings.append(micros)
    if not readings:
        return pl.Series([None] * len(text), dtype=pl.Float64)
    best, *others = sorted(readings, key=pl.Series.null_count)
    if any(not other.has_nulls() and (other - best).n_unique() > 1 for other in others):
        raise InputError(
            f"In column {quoted(column)}, dates such as {quoted(text[0])} may put the day or the "
            "month first. Write them as 2024-01-31 13:05:59."
        )
    return best / 1e6
