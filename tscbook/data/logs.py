"""From rows in order of time to cases: on a grid, at one rate, whole or in windows."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tscbook.data import time_grid
from tscbook.data.columns import Options, channel_order
from tscbook.data.dataset import Dataset, stack_cases
from tscbook.data.text import quote
from tscbook.data.windows import cut_windows
from tscbook.series import FloatArray, IntArray

FACTS = ("label", "group")  # a case has one of each


@dataclass
class Log:
    """The rows of one recording, in order of time."""

    source: str
    name: str | None
    channels: list[str] | None
    values: FloatArray  # (channel, row)
    times: NDArray[Any]  # with no clock, the number of each point
    has_clock: bool
    facts: dict[str, NDArray[np.object_]]  # each row's label and group, or ""
    lines: IntArray | None = None
    unit: str = "line"
    aliases: set[str] = field(default_factory=set)  # other names that intervals may use
    has_zone: bool = False

    def __str__(self) -> str:
        return "the recording" if self.name is None else f"recording {self.name!r}"

    def error(self, row: int, message: str) -> ValueError:
        """A complaint about the row at this position."""
        place = "" if self.lines is None else f", {self.unit} {self.lines[row]}"
        return ValueError(f"{self.source}{place}: {message}")

    def state(self, role: str, value: str) -> None:
        """Give every row this label or group."""
        self.facts[role] = np.broadcast_to(np.array(value, object), len(self.times))

    def has(self, role: str) -> bool:
        """Whether any row has a label, or a group."""
        return role in self.facts and any(self.facts[role])


def as_logs(part: Dataset | list[Log], source: str) -> list[Log]:
    """The recordings of a format that holds whole cases, or logs as they are."""
    if isinstance(part, list):
        return part
    logs = []
    for index, x in enumerate(part.X):
        name = str(index if part.ids is None else part.ids[index])
        times = np.arange(x.shape[1]) / part.rate if part.rate else np.arange(len(x.T))
        logs.append(Log(source, name, part.channels, x, times, bool(part.rate), {}))
        for role, column in zip(FACTS, (part.y, part.groups), strict=True):
            if column is not None:
                logs[-1].state(role, str(column[index]))
    return logs


def to_dataset(logs: list[Log], options: Options) -> Dataset:
    """A case for each recording, or with `window` for each window of one."""
    logs = [_like(log, logs[0]) for log in logs]
    grids, rate = _grids(logs, options)
    if options.window is not None:
        return _windows(grids, rate, options)
    y, groups = (_one_each(logs, role) for role in FACTS)
    cases = [
        time_grid.resample(time_grid.spread(log.values, strides), ratio)
        for log, strides, ratio in grids
    ]
    ids = None if logs[0].name is None else np.array([log.name for log in logs])
    return Dataset(stack_cases(cases), y, ids, groups, logs[0].channels, rate=rate)


def _like(log: Log, first: Log) -> Log:
    """The recording, with its channels in the order of the first."""
    if log.has_clock != first.has_clock:
        raise ValueError(
            f"Only one of {first.source} and {log.source} has times. Give every file "
            "a time column, or pass time=False (--no-time)."
        )
    is_alike = len(log.values) == len(first.values)
    if is_alike and log.channels == first.channels:
        return log
    try:
        order = channel_order(first.channels or [], log.channels or [])
    except ValueError:
        order = []
    if not (is_alike and order):
        raise ValueError(
            f"{log.source} has the channels {log.channels or len(log.values)}, but "
            f"{first.source} has {first.channels or len(first.values)}. List those "
            "that they share in channels= (--channels)."
        )
    return replace(log, values=log.values[order], channels=first.channels)


def _one_each(logs: list[Log], role: str) -> NDArray[np.str_] | None:
    """Each recording's label or group, which needs to stand on only one of its rows."""
    if not any(log.has(role) for log in logs):
        return None
    return np.array([_only(log, role) for log in logs])


def _only(log: Log, role: str) -> str:
    if not log.has(role):
        raise log.error(
            0,
            f"{log} has no {role}. Fill it in or remove the recording, or pass "
            f"{role}=False (--no-{role}) to read no {role}s.",
        )
    cells = log.facts[role]
    first = next(filter(None, cells))
    if (differs := (cells != first) & (cells != "")).any():
        row = int(differs.argmax())
        raise log.error(
            row,
            f"{log} has two {role}s, {quote(first)} and {quote(cells[row])}. If the "
            f"{role} changes over time, cut it into cases of so many points with "
            "window= (--window). Otherwise correct one, or name the column that tells "
            "recordings apart with id= (--id).",
        )
    return str(first)


#: A recording, each row's stride along its grid, and the new points for each old one.
Grid = tuple[Log, IntArray, Fraction]


def _grids(logs: list[Log], options: Options) -> tuple[list[Grid], float | None]:
    """Place every row on a grid, and settle the rate that they will all have."""
    rate, same = options.rate, Fraction(1)
    if not logs[0].has_clock:
        if rate:
            warnings.warn(
                f"{logs[0].source} has no times, so it was not resampled. Its points "
                f"are taken to have a rate of {rate:g} already.",
                stacklevel=2,
            )
        return [(log, np.diff(log.times, prepend=-1), same) for log in logs], rate
    if not rate:
        strides, found = _strides(logs, options)
        return [(*pair, same) for pair in zip(logs, strides, strict=True)], found
    grids = []
    for given in logs:
        [strides], found = _strides([log := _evened(given, rate)], options)
        grids.append((log, strides, time_grid.rate_ratio(found or rate, rate)))
    if all(strides.sum() * ratio < 4 <= strides.sum() for _, strides, ratio in grids):
        raise ValueError(
            f"{log.source} has a rate of {found:g}, so at {rate:g} no recording would "
            "keep four points. Write the times in the unit that rate= (--rate) counts "
            "by, which for a model is that of its training data."
        )
    return grids, rate


def _strides(logs: list[Log], options: Options) -> tuple[list[Any], float | None]:
    """The strides of recordings that must share a clock, and its rate."""
    steps = np.concatenate([time_grid.time_steps(log.times) for log in logs])
    counts = np.array([len(log.times) - 1 for log in logs])
    owners, ends = np.repeat(np.arange(len(logs)), counts), counts.cumsum()

    def blame(index: int, message: str) -> ValueError:
        owner = owners[index]
        log, row = logs[owner], index - ends[owner] + counts[owner] + 1
        return log.error(row, f"in {log} at time {log.times[row]}, {message}")

    clock = time_grid.measure_clock(steps, len(logs))
    width = 0 if options.window else len(logs[0].values)  # windows go around gaps
    if len(logs) > 1 and (steps > 0).all():
        time_grid.check_one_rate(steps, clock, owners, blame)
    strides = time_grid.count_strides(steps, clock, width, blame)
    each = [np.append(1, part) for part in np.split(strides, ends[:-1])]
    return each, clock.rate if len(steps) else None


def _evened(log: Log, rate: float) -> Log:
    """Rows that follow no one clock, interpolated at a multiple of `rate`."""
    steps = time_grid.time_steps(log.times)
    if (steps <= 0).any() or not time_grid.measure_clock(steps).misfits(steps).any():
        return log
    fine, times = time_grid.fine_rate(steps, rate), np.append(0, steps.cumsum())
    even = time_grid.points_among(times * fine, steps * fine) / fine
    rows = np.searchsorted(times, even, "right") - 1
    return replace(
        log,
        values=np.array([np.interp(even, times, x) for x in log.values]),
        times=even,
        facts={role: cells[rows] for role, cells in log.facts.items()},
        lines=None,
    )


def _windows(grids: list[Grid], rate: float | None, options: Options) -> Dataset:
    roles = [role for role in FACTS if any(log.has(role) for log, _, _ in grids)]
    cases, offsets, names, facts, n_filled = [], [], [], [], 0
    for log, strides, ratio in grids:
        cells = _along(log, roles)
        if not all(map(any, cells)):
            warnings.warn(
                f"{log.source}: {log} has no label on any row, and is left out.",
                stacklevel=2,
            )
        changes = np.zeros(len(strides), np.int64)
        for column in cells:
            changes[1:] += column[1:] != column[:-1]
        stretches = changes.cumsum()
        for offset, x, rows in _pieces(log, strides, ratio, options.max_gap or 0):
            whole = time_grid.interpolate(x, options.max_gap) if options.max_gap else x
            n_filled += int(np.isnan(x).sum() - np.isnan(whole).sum())
            for start, end in _spans(np.diff(stretches[rows]) != 0):
                if all(found := [column[rows[start]] for column in cells]):
                    cases.append(whole[:, start:end])
                    offsets.append(offset + start)
                    names.append(log.name or Path(log.source).name)
                    facts.append(found)
    known = dict(zip(roles, np.array(facts, str).T, strict=True))
    if len(grids) == 1 < len(cases) and roles == ["label"]:
        known["group"] = np.array([f"{names[0]}@{offset}" for offset in offsets])
        warnings.warn(
            f"{log.source} is one recording with no groups, so each stretch of one "
            "label became a group. Scores on it say nothing about another person, "
            "machine or day.",
            stacklevel=2,
        )
    y, groups, ids = known.get("label"), known.get("group"), np.array(names)
    stretched = Dataset(cases, y, ids, groups, log.channels, n_filled, rate)
    return cut_windows(stretched, options.window or 0, options.step, offsets)


def _along(log: Log, roles: list[str]) -> list[NDArray[np.object_]]:
    """Each row's label and group. A blank label is none, unless all later ones are."""
    found, is_used = [], np.ones(len(log.times), bool)
    for role in roles:
        cells = log.facts.get(role, np.full(len(log.times), "", object))
        if role == "label":
            cells = cells if any(cells[1:]) else np.full_like(cells, cells[0])
            is_used = cells != ""
        elif not all(cells[is_used]):
            cells = np.full_like(cells, _only(log, role))
        found.append(cells)
    return found


def _pieces(
    log: Log, strides: IntArray, ratio: Fraction, max_gap: int
) -> Iterator[tuple[int, FloatArray, IntArray]]:
    """Between long gaps: the first point's number, the values, and each one's row."""
    places = strides.cumsum() - 1
    for start, end in _spans((strides[1:] - 1) * float(ratio) > max_gap):
        inner = np.append(1, strides[start + 1 : end])
        x = time_grid.resample(time_grid.spread(log.values[:, start:end], inner), ratio)
        old = places[start] + np.arange(x.shape[1]) / float(ratio)
        rows = np.searchsorted(places[start:end], old, "right") + start - 1
        yield round(int(places[start]) * ratio), x, rows


def _spans(is_cut: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The start and end of each part, given where there is a cut between neighbours."""
    return pairwise([0, *(np.flatnonzero(is_cut) + 1).tolist(), len(is_cut) + 1])
