"""Read the planned columns into a track for each object."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.playground.readers import clock, columns, identities, points
from models_engine.playground.readers.columns import Point
from models_engine.playground.readers.options import ChoiceNeeded, Layout
from models_engine.playground.readers.plan import Plan
from models_engine.playground.readers.points import Floats
from models_engine.playground.readers.timeline import Track
from models_engine.tables import ROW, is_number, listed, quoted

_LARGEST = 1e30
_MOST_PARTS = 200
_MOST_CLIPS = 1000


@dataclass
class TrackReader:
    """Reads one file, adding its decisions to `layout` and what users should know to `notes`."""

    plan: Plan
    fps: float | None
    clip: str | None
    layout: Layout
    notes: list[str]
    start: float = 0.0

    def read(self) -> tuple[list[Track], Floats]:
        """The objects' tracks, and every distinct time in the file, in seconds from the first."""
        plan = self.plan
        rows = self._load()
        names, rows = self._identified(rows)
        rows = self._in_order(self._parts_side_by_side(rows))
        rows = self._without_collisions(rows, names)
        codes, times = rows["code"].to_numpy(), rows["time"].to_numpy()
        scale = self._scale(rows, codes, times)
        self.start = float(times.min()) * scale
        times = np.round((times - times.min()) * scale, 9)
        if not np.isfinite(times).all():
            raise InputError("The times are too large. Check the time unit and the frame rate.")

        edges = np.searchsorted(codes, np.arange(len(names) + 1))
        tracks = []
        for body_name, body in plan.bodies.items():
            parts = self._parts(rows, body)
            for name, (start, end) in zip(names, pairwise(edges), strict=True):
                xy = points.body_centre(times[start:end], [part[start:end] for part in parts])
                tracks.append(self._track(name or body_name or "object", times[start:end], xy))
        if not plan.ids:
            tracks.sort(key=lambda track: identities.natural_order(track.name))
        return self._seen(tracks), pl.Series(times).unique().sort().to_numpy()

    def _load(self) -> pl.DataFrame:
        plan, table = self.plan, self.plan.table
        texts = {f"id{at}": at for at in plan.ids}
        numbers = {
            str(at): at
            for body in plan.bodies.values()
            for point in body
            for at in (point.x, point.y, point.confidence)
            if at is not None and (at != point.confidence or self._is_numeric(at))
        }
        clips = [at for at in columns.matching(table.names, columns.CLIPS) if at not in plan.ids]
        texts |= {f"clip{at}": at for at in clips}
        parts = [at for at in columns.matching(table.names, columns.PARTS) if at not in plan.ids]
        if parts and plan.ids and plan.format == "long" and not plan.box:
            texts["part"] = parts[0]
        if plan.time is None:
            self.notes.append("The file has no time column, so each row was taken as one frame.")
            self.layout.time_unit = "frames"
            rows = table.read(texts, numbers)
            return rows.with_columns(time=pl.int_range(pl.len()).cast(pl.Float64))

        column = table.names[plan.time]
        cells = [row[plan.time] for row in table.sample]
        if sum(bool(re.search(r"\d:\d|\w[-/. ]\w+[-/.,] ?\d", c)) for c in cells) * 2 > len(cells):
            dates = [at for at in columns.matching(table.names, "date") if at != plan.time][:1]
            dates = [] if re.search(r"\d{4}", cells[0].split(":")[0]) else dates
            texts |= {"date": dates[0]} if dates else {}
            rows = table.read(texts | {"time": plan.time}, numbers)
            if dates:
                rows = rows.with_columns(time=pl.concat_str("date", "time", separator=" "))
            rows = rows.with_columns(time=clock.parse_clock(rows, column, plan.time_unit))
            self.layout.time_unit = "clock"
        else:
            if plan.time_unit is None or plan.format == "trackmate":
                frames = columns.matching(table.names, columns.FRAMES)[:1]
                numbers |= {"frame": frames[0]} if frames and self._is_numeric(frames[0]) else {}
            rows = table.read(texts, numbers | {"time": plan.time})
        rows = self._timed(rows, column)
        keys = {f"clip{at}": table.names[at] for at in clips}
        return self._one_clip(rows, keys).drop(keys)

    def _one_clip(self, rows: pl.DataFrame, keys: dict[str, str]) -> pl.DataFrame:
        """Clips that follow each other in time are one recording, unless one is asked for."""
        mixed = [key for key in keys if identities.clips_overlap(rows[key], rows["time"])]
        if self.clip and not keys:
            self.notes.append("No column names clips, so the whole file was read.")
        if not mixed and not (self.clip and keys):
            return rows
        key = (mixed or list(keys))[0]
        column = quoted(keys[key])
        names = sorted(rows[key].drop_nulls().unique(), key=identities.natural_order)
        self.layout.clips = tuple(names[:_MOST_CLIPS])
        if not self.clip or self.clip not in names:
            cause = (
                f"The file holds {len(names):,} recordings whose times overlap, told apart by "
                f"column {column}."
            )
            cause = f"Column {column} has no {quoted(self.clip)}." if self.clip else cause
            raise ChoiceNeeded(
                f"{cause} Choose one of {listed(names)}, or save each as a file of its own.", "clip"
            )
        self.notes.append(f"Only the rows with {quoted(self.clip)} in column {column} were read.")
        rows = rows.filter(pl.col(key) == self.clip)
        for key in mixed[1:]:
            if identities.clips_overlap(rows[key], rows["time"]):
                raise InputError(
                    f"Columns {column} and {quoted(keys[key])} together tell recordings apart. "
                    "Save each as a file of its own."
                )
        return rows

    def _is_numeric(self, at: int) -> bool:
        cells = [row[at] for row in self.plan.table.sample if row[at]]
        return not cells or any(is_number(cell) or cell.lower() == "nan" for cell in cells)

    def _timed(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        timed = pl.col("time").is_finite().fill_null(False)
        untimed = rows.filter(~timed)
        if untimed.is_empty():
            return rows
        xs = [str(point.x) for body in self.plan.bodies.values() for point in body]
        placed = untimed.filter(pl.any_horizontal(pl.col(xs).is_finite()))
        if placed.height or untimed.height == rows.height:
            row = (placed if placed.height else untimed)[ROW][0]
            raise InputError(
                f"Row {row} has no time in column {quoted(column)}. Fill it in, or remove the row."
            )
        return rows.filter(timed)

    def _identified(self, rows: pl.DataFrame) -> tuple[list[str], pl.DataFrame]:
        plan = self.plan
        if not plan.ids:
            return [""], rows.with_columns(code=pl.lit(0, pl.Int32))
        chosen = identities.choose_identity(plan, rows)
        self.layout.id_column = column = plan.table.names[chosen]
        names, codes = identities.identify(plan, rows[f"id{chosen}"], column)
        rows = rows.drop(f"id{at}" for at in plan.ids).with_columns(code=codes)
        plan.ids = [chosen]
        rows = self._leave_out(rows, codes < 0, f"have no object in column {quoted(column)}")
        flag = plan.bodies[""][0].confidence
        if plan.format == "mot" and str(flag) in rows.columns and (rows[str(flag)] != 0).any():
            ignored = rows[str(flag)].to_numpy() == 0
            rows = self._leave_out(rows, ignored, "are marked to be ignored (0 in column 7)")
        return names, rows

    def _leave_out(self, rows: pl.DataFrame, mask: NDArray[np.bool_], why: str) -> pl.DataFrame:
        if not mask.any():
            return rows
        first = rows[ROW].to_numpy()[mask].min()
        self.notes.append(f"Rows that {why} were left out: {mask.sum():,}, from row {first}.")
        return rows.filter(~mask)

    def _parts_side_by_side(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Turn a row for each body part, as pose tools' tidy exports have, into columns."""
        if "part" not in rows.columns:
            return rows
        moment = ["code", "time"]
        wide = rows.unique(moment, keep="first", maintain_order=True)
        parts = rows["part"].drop_nulls().unique()
        dense = 0 < wide.height * len(parts) <= 10 * rows.height and len(parts) <= _MOST_PARTS
        if not dense or rows.n_unique([*moment, "part"]) < rows.height:
            return rows
        (point,) = self.plan.bodies[""]
        body = []
        for number, part in enumerate(parts, 1):
            # Numbers past the file's last column name the new ones.
            shift = number * len(self.plan.table.names)
            found = [at for at in (point.x, point.y, point.confidence) if at is not None]
            moved = {str(at + shift): str(at) for at in found if str(at) in rows.columns}
            wide = wide.join(rows.filter(part=part).select(*moment, **moved), moment, "left")
            body.append(Point(part, *(at + shift for at in found)))
        self.plan.bodies = {"": body}
        return wide

    def _in_order(self, rows: pl.DataFrame) -> pl.DataFrame:
        codes, times = rows["code"].to_numpy(), rows["time"].to_numpy()
        # Most files are already in time order for each object, and a 16-bit sort is linear.
        order = np.argsort(codes.astype(np.int16), kind="stable")
        if ((np.diff(times[order]) < 0) & (np.diff(codes[order]) == 0)).any():
            order = np.argsort(times)
            order = order[np.argsort(codes[order].astype(np.int16), kind="stable")]
        elif not self.plan.ids:
            return rows
        indices = pl.Series(order, dtype=pl.UInt32)
        return pl.DataFrame([rows.drop_in_place(name).gather(indices) for name in rows.columns])

    def _without_collisions(self, rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
        again = _same_moment(rows)
        if not again.any():
            return rows
        plan = self.plan
        axes = [str(at) for body in plan.bodies.values() for p in body for at in (p.x, p.y)]
        distinct = rows.unique(["code", "time", *axes], keep="first", maintain_order=True)
        again = _same_moment(distinct)
        if not again.any():
            return distinct
        involved = again | np.roll(again, -1)
        if plan.format in ("trackmate", "sleap") and involved.mean() < 0.5:
            why = "give one track several positions in a frame, as after a split,"
            return self._leave_out(distinct, involved, why)
        at = int(again.argmax())
        pair, name = distinct[ROW][at - 1 : at + 1].to_list(), names[distinct["code"][at]]
        raise identities.explain_collision(plan, distinct.select(ROW, "time", "code"), pair, name)

    def _scale(self, rows: pl.DataFrame, codes: NDArray[np.int32], times: Floats) -> float:
        """Seconds in one unit of the time column."""
        layout = self.layout
        # An uncalibrated tracker copies the frame number into its time column.
        copied = "frame" in rows.columns and (rows["frame"] == rows["time"]).all()
        if copied and (layout.time_unit is None or (self.fps and layout.time_unit == "s")):
            layout.time_unit = "frames"
        if layout.time_unit is None:
            steps = np.diff(times)[np.diff(codes) == 0]
            step = float(np.median(steps)) if steps.size else 0.0
            column = layout.time_column or ""
            if self.plan.format == "trackmate":
                layout.time_unit = "s"
            else:
                layout.time_unit = clock.infer_unit(times, step, column, self.fps)
            if layout.time_unit == "frames" or step >= 1:
                unit = layout.time_unit
                self.notes.append(f"Column {quoted(column)} states no unit; it was read as {unit}.")
        if self.fps and layout.time_unit != "frames":
            self.notes.append("The file has its own times, so the frame rate was not used.")
        return clock.seconds_per_unit(layout.time_unit, self.fps)

    def _parts(self, rows: pl.DataFrame, body: list[Point]) -> list[Floats]:
        parts = []
        for point in sorted(body, key=lambda point: point.name.lower()):
            xy = np.column_stack([rows[str(at)].to_numpy() for at in (point.x, point.y)])
            xy[np.abs(xy) > _LARGEST] = np.nan  # Some trackers write the largest float for "lost".
            scores = rows.get_column(str(point.confidence), default=None)
            confidence = None if scores is None or self.plan.box else scores.to_numpy()
            parts.append(points.without_doubtful(xy, confidence, self.plan.format))
        if self.plan.box:
            corner, other = parts
            return [corner + other / 2 if self.plan.box == "size" else (corner + other) / 2]
        return [points.degrees_to_metres(parts[0])] if self.plan.degrees else parts

    def _track(self, name: str, times: Floats, xy: Floats) -> Track:
        seen = ~np.isnan(xy[:, 0])
        if not seen.all():
            times, xy = times[seen], xy[seen]
        lost = points.jumps_to_origin(xy)
        if lost.any():
            times, xy = times[~lost], xy[~lost]
            note = "Sudden jumps to exactly 0,0 were read as missing points."
            self.notes += [note] * (note not in self.notes)
        return Track(name, times, xy)

    def _seen(self, tracks: list[Track]) -> list[Track]:
        unseen = [track.name for track in tracks if track.times.size == 0]
        posed = self.plan.format == "deeplabcut"
        if len(unseen) == len(tracks):
            cause = f" with a likelihood of {points.DEEPLABCUT_CUTOFF} or more" if posed else ""
            raise InputError(f"No row has both an x and a y position{cause}. Check the export.")
        if unseen:
            self.notes.append(f"Objects with no position were left out: {listed(unseen)}.")
        if self.plan.box:
            self.notes.append("Each position is the centre of a box.")
        elif any(len(body) > 1 for body in self.plan.bodies.values()):
            self.notes.append("Each position is the centre of an individual's confident parts.")
        if self.plan.degrees:
            self.notes.append("Longitude and latitude were converted to metres.")
        return [track for track in tracks if track.times.size]


def _same_moment(rows: pl.DataFrame) -> NDArray[np.bool_]:
    """Which rows, in order, have the object and time of the row before."""
    same = pl.all_horizontal(pl.col("code", "time") == pl.col("code", "time").shift())
    return rows.select(same.fill_null(False)).to_series().to_numpy()
