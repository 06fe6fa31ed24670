"""Read one long recording a piece at a time."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tscbook.data import stream_grid, time_grid
from tscbook.data.columns import (
    Choice,
    Chooser,
    Columns,
    Options,
    assign_columns,
    pick_channels,
)
from tscbook.data.dialect import check_header, find_dialect
from tscbook.data.long_table import check_guessed_time, check_measured
from tscbook.data.reading import open_lines
from tscbook.data.stream_grid import LINE, POINT, TIME
from tscbook.data.stream_rows import (
    Faults,
    Rows,
    count_from,
    file_batches,
    good_rows,
    pipe_batches,
    read_rows,
)
from tscbook.data.table import frame_table
from tscbook.data.text import quote
from tscbook.series import FloatArray, check_count

CHUNK_ROWS = 50_000
SAMPLE_BYTES = 2**20
NOT_TEXT = (".xlsx", ".xls", ".ts", ".arff", ".parquet", ".npy", ".npz")


@dataclass(eq=False)
class Recording(Iterator[FloatArray]):
    """An iterator of ``(channel, time)`` pieces that knows its channels' names."""

    source: str
    blocks: Iterator[FloatArray]  # as in stream_grid, with NaN in the long gaps
    faults: Faults
    channels: list[str]
    unused: list[str]  # the columns that are left out
    rate: float | None
    #: From a time since the first row to the file's own kind of time, if it has any.
    clock_time: Callable[[float], Any] | None
    max_gap: int
    is_live: bool

    def __next__(self) -> FloatArray:
        block = next(self.blocks, None)
        if self.faults.skipped:
            raise self.faults.skipped[0]
        if block is None:
            raise self.faults.fatal or StopIteration
        if gap := time_grid.find_long_gap(block, 0):
            raise ValueError(
                f"{self.source}, line {np.ceil(block[LINE, gap.start]):.0f}: channel "
                f"{quote(self.channels[gap.channel])} has a gap of {self.max_gap + 1} "
                f"or more missing values or rows, and max_gap is {self.max_gap}. Raise "
                "max_gap (--max-gap), or use classify_stream, which resumes after it."
            )
        return block[:TIME]

    def stretches(self) -> Iterator[Iterator[FloatArray]]:
        """The blocks of each stretch between gaps. A gap or a bad line is a warning."""
        for is_whole, runs in groupby(self._runs(), lambda x: not np.isnan(x).any()):
            if is_whole:
                yield runs
        if self.faults.fatal:
            raise self.faults.fatal

    def _runs(self) -> Iterator[FloatArray]:
        """The blocks, cut wherever a gap begins or ends."""
        gap, due = "", 0  # where the open gap began, and the first point not yet seen
        for block in chain(self.blocks, [np.empty((1, 0))]):
            while self.faults.skipped:
                fault = self.faults.skipped.pop(0)
                warnings.warn(f"{fault} That line was left out.", stacklevel=2)
            edges = np.flatnonzero(np.diff(np.isnan(block).any(axis=0))) + 1
            for run in np.split(block, edges, axis=1) if block.size else []:
                if np.isnan(run[:, 0]).any():
                    gap = gap or f"{self.source}, line {np.ceil(run[LINE, 0]):.0f}"
                else:
                    if gap:
                        self._warn_of_gap(gap, due, run[:, 0])
                    gap, due = "", int(run[POINT, -1]) + 1
                yield run
        if gap:
            warnings.warn(f"{gap}: a gap lasts from here to the end.", stacklevel=2)

    def _warn_of_gap(self, place: str, due: int, after: FloatArray) -> None:
        time = f", time {self.clock_time(after[TIME])}" if self.clock_time else ""
        warnings.warn(
            f"{place}: a gap of {after[POINT] - due:,.0f} point(s) gets no label. The "
            f"stream resumes at point {after[POINT]:.0f}{time}. To fill gaps of a few "
            "points, pass max_gap= (--max-gap).",
            stacklevel=3,
        )


def read_recording(
    source: str | Path,
    *,
    time: Choice = None,
    channels: Sequence[str] | None = None,
    max_gap: int | None = None,
    chunk_rows: int = CHUNK_ROWS,
    id: Choice = None,
    decimal: str | None = None,
    ignore: Sequence[str] = (),
    encoding: str | None = None,
    rate: float | None = None,
    header: bool | None = None,
    dayfirst: bool | None = None,
) -> Recording:
    """Read one continuous recording from a CSV or TSV file, in constant memory.

    Parameters
    ----------
    source : str or Path
        A file of any size, with a header and a row for each time point, in order.
        A pipe, or ``"-"`` for the standard input, is read as it arrives.
    time : str, int, False or None
        The column of times. None recognises the obvious names, and False says that
        there is no such column.
    id : str, int, False or None
        The column that names the recording, given as `time` is. It must never change.
    channels : list of str, optional
        The columns to read, in this order. The others are then left out.
    max_gap : int, optional
        Fill gaps of up to this many points with straight lines. At a longer gap, or
        by default any gap, `classify_stream` warns and resumes, and iterating raises.
    chunk_rows : int
        The most time points in a piece. The values do not depend on it.
    decimal : {".", ",", None}
        The decimal mark, needed only where it could separate thousands.
    ignore : list of str
        Columns to leave out.
    encoding : str, optional
        Such as ``"cp1250"``, for a text file whose encoding is guessed wrongly. A
        pipe is otherwise taken to be UTF-8.
    rate, header, dayfirst
        As for `read_dataset`.

    Returns
    -------
    iterator of ndarray of shape (channel, time)
        The pieces, with no missing values. Its ``channels`` are their names, by which
        `classify_stream` matches them to a model's.

    Raises
    ------
    ValueError
        At once for a fault in the header, and otherwise when the reading reaches it.
        The message names the line and the remedy.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "pump.csv")
    ...     _ = path.write_text("time,flow\\n0,5\\n1,6\\n3,9\\n")
    ...     np.hstack(list(read_recording(path, max_gap=1)))
    array([[5. , 6. , 7.5, 9. ]])
    """
    return read_pieces(source, Options.among(locals()), chunk_rows=chunk_rows)


def read_pieces(
    source: str | Path | pd.DataFrame,
    options: Options,
    choose: Chooser = assign_columns,
    chunk_rows: int = CHUNK_ROWS,
) -> Recording:
    """`read_recording`, with `choose` to decide on the columns."""
    check_count("chunk_rows", chunk_rows)
    faults, is_live = Faults(), False
    # A label may change along a recording, so neither it nor a group is looked for.
    options = replace(options, label=False, group=False)
    if isinstance(source, pd.DataFrame):
        table = frame_table(source, name := "The data frame", options.dayfirst)
        names = list(table.frame)
        columns, channels = _pick(choose(names, options, name), name)
        batches = iter([[read_rows(table, columns)]])
    else:
        name = str(path := Path(source).expanduser())
        is_live = name == "-" or path.is_fifo() or path.is_char_device()
        dialect, lines = _open(path, options, is_live, chunk_rows)
        names = dialect.used_names
        columns, channels = _pick(choose(names, options, name), name)
        batches = good_rows(dialect, columns, lines, faults)
    if (first := next(batches, None)) is None:
        raise faults.skipped[0]
    sample = max(first, key=lambda rows: len(rows.times))
    owners = np.zeros(len(sample.times), np.int64)
    check_measured(sample.table, columns, sample.values, owners)
    if time := columns.roles.get("time"):
        check_guessed_time(sample.table, columns, owners)
    rows = _stamped(chain([first], batches), columns.roles.get("id"), faults)
    if time and sample.table.is_time_of_day(time):
        rows = stream_grid.past_midnight(rows)
    head = next(rows, None)
    if head is None or faults.fatal:
        raise faults.fatal or faults.skipped[0]

    steps, max_gap = np.diff(head[TIME]), options.max_gap or 0
    ratio, wanted = Fraction(1), options.rate if time else None
    if time:
        found = stream_grid.grid_rate(steps, wanted)
        ratio = time_grid.rate_ratio(found, wanted or found)
    else:  # an empty line is a gap, unless every other line is empty
        found = 1 / max(np.gcd.reduce(steps.astype(int)), 1)
    gaps = int((max_gap + 2) / ratio) + 1, ratio.denominator
    blocks = stream_grid.on_grid(
        chain([head], rows), found, bool(wanted), gaps, name, faults
    )
    blocks = blocks if ratio == 1 else stream_grid.resampled(blocks, ratio)
    pieces = (
        block[:, start : start + chunk_rows]
        for block in stream_grid.filled(blocks, max_gap)
        for start in range(0, block.shape[1], chunk_rows)
    )
    return Recording(
        name,
        pieces,
        faults,
        channels,
        columns.unused(names),
        options.rate or (found if time and len(steps) else None),
        _clock_of(first[0], time) if time else None,
        max_gap,
        is_live,
    )


def _open(path: Path, options: Options, is_live: bool, size: int) -> tuple[Any, Any]:
    """A source's layout, and its lines in batches."""
    has_header = options.header is not False
    if is_live:
        batches = pipe_batches(path, options.encoding)
        if (head := next(batches, None)) is None:
            raise ValueError("Nothing came through the pipe. Check what writes to it.")
        check_header(dialect := find_dialect(path, head, has_header))
        return dialect, chain([head], batches)
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file. Give the path of a CSV or TSV.")
    if path.suffix.lower() in NOT_TEXT:
        raise ValueError(
            f"{path}: only CSV and TSV can be read a piece at a time. Save it as CSV."
        )
    lines = open_lines(path, options, SAMPLE_BYTES)
    check_header(dialect := find_dialect(path, lines, has_header))
    return dialect, file_batches(dialect, size)


def _pick(columns: Columns, source: str) -> tuple[Columns, list[str]]:
    if "kind" in columns.roles:
        raise ValueError(
            f"{source} stacks its channels in one column, which cannot be read a piece "
            "at a time. Give each its own, or use read_dataset (leave out --stream)."
        )
    picked = pick_channels(columns.values, columns.options, source)
    return replace(columns, values=list(picked.values())), list(picked)


def _stamped(
    batches: Iterable[list[Rows]], id_column: str | None, faults: Faults
) -> Iterator[FloatArray]:
    """A block for each batch, up to the first row that is of another recording."""
    origin, own = None, None
    for batch in batches:
        parts = []
        for rows in batch:
            origin = rows.times[0] if origin is None else origin
            try:
                times, lines = count_from(origin, rows), rows.table.frame.index
                parts.append(np.vstack([rows.values, times, 0 * times, lines]))
                ids = rows.table.text(id_column) if id_column else np.zeros(1)
                own = ids[0] if own is None else own
                for row in np.flatnonzero(ids != own)[:1]:
                    parts[-1] = parts[-1][:, :row]
                    raise rows.table.error(
                        row,
                        f"recording {quote(ids[row])} follows {quote(own)}, but the "
                        "file must hold one. Split it, or use read_dataset (leave out "
                        f"--stream). If column {quote(str(id_column))} does not name "
                        "recordings, pass id=False (--no-id).",
                    )
            except ValueError as error:
                faults.fatal = error
                yield from [np.hstack(parts)] if parts else []
                return
        yield np.hstack(parts)


def _clock_of(first: Rows, column: str) -> Callable[[float], Any]:
    origin = first.times[0]
    if origin.dtype.kind == "M":
        zone = first.table.has_zone(column)
        start = pd.Timestamp(origin, tz="UTC" if zone else None)
        return partial(_after, start)
    if first.table.is_time_of_day(column):
        return lambda since: _after(pd.Timestamp(0), origin + since).time()
    if origin.dtype.kind in "iu":  # floats blur nanoseconds since 1970
        return lambda since: int(origin) + round(since)
    return lambda since: round(float(origin + since), 9)


def _after(start: pd.Timestamp, seconds: float) -> pd.Timestamp:
    return start + pd.Timedelta(microseconds=round(1e6 * seconds))
