"""The one road from files or a data frame to a data set, by the format they show."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tscbook.data.arrays import read_arrays
from tscbook.data.batches import batches, read_together
from tscbook.data.columns import (
    Choice,
    Chooser,
    Columns,
    Options,
    assign_columns,
    role_of,
)
from tscbook.data.dataset import Dataset
from tscbook.data.dialect import check_header, find_dialect
from tscbook.data.folders import column_options, find_files, name_by_path
from tscbook.data.intervals import interval_columns, label_by_intervals
from tscbook.data.layouts import from_table
from tscbook.data.logs import Log, as_logs, to_dataset
from tscbook.data.remembered import columns_for_model, first_to_read, options_for_model
from tscbook.data.table import Table, frame_table
from tscbook.data.text import (
    MISSING,
    NUMERAL,
    Lines,
    is_number,
    open_text,
    read_sheet,
    spelling_key,
)
from tscbook.data.ts_format import read_ts
from tscbook.data.ucr_formats import read_arff, read_ucr

Source: TypeAlias = str | Path | pd.DataFrame | Iterable[str | Path]

MAX_BYTES = 500_000_000
# In order of preference: the archive's zip files hold one set in several formats.
SUFFIXES = (".ts", ".tsv", ".txt", "")
TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")
TEXT_TABLES = (".csv", ".tsv", ".txt")
ARRAY_SUFFIXES = (".npy", ".npz")
ALL_SUFFIXES = (*TABLE_SUFFIXES, *SUFFIXES, ".arff", *ARRAY_SUFFIXES)
MAX_LIKE_NOTES = 3


def read_dataset(
    path: Source,
    *,
    label: Choice = None,
    id: Choice = None,
    time: Choice = None,
    group: Choice = None,
    channels: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    layout: str | None = None,
    max_gap: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    window: int | None = None,
    step: int | None = None,
    intervals: str | Path | pd.DataFrame | None = None,
    rate: float | None = None,
    header: bool | None = None,
    dayfirst: bool | None = None,
    model: Any = None,
) -> Dataset:
    """Read a file, a folder, a list of files or a data frame.

    A file is a table (CSV, TSV, xlsx, Parquet), ``.ts``, ``.arff``, ``.npy``, ``.npz``
    or UCR text. A long table has a row for each time point, and a wide one a row for
    each recording. UCR text (``.tsv``, ``.txt`` or no extension) has no header: each
    row is a label followed by one series.

    Parameters
    ----------
    path : str, Path, list of them, or DataFrame
        The data to read. Each file has at most 500 MB, and a workbook unpacks to at
        most 100 MB. Among several, a file's id is its path, and with no label column
        its folder is its label.
    label : str, int, False or None
        The column of classes, by name, or by position if there is no header. None
        recognises the obvious names, and False says that there is no such column. Among
        several files it may be a part of the path: ``"folder1"`` is its first folder,
        and ``"name2"`` the second word of the file's name.
    id : str, int, False or None
        The column that says which recording a row belongs to. It is named as `label`
        is, but cannot be a part of the path.
    time : str, int, False or None
        The column of times, which is named as `id` is.
    group : str, int, False or None
        The column that says which person or machine a case came from. It is named as
        `label` is, and may be a part of the path too.
    channels : list of str, optional
        The channels to read, in this order. Other columns of values are left out.
    ignore : list of str
        Columns to leave out.
    layout : {"long", "wide", None}
        Whether a row is a time point or a whole recording. It is needed only where the
        table could be either.
    max_gap : int, optional
        Fill gaps of up to this many points, as `Dataset.fill_gaps` does. Windows go
        around longer ones.
    decimal : {".", ",", None}
        The decimal mark, needed only where it could separate thousands.
    sheet : str, optional
        The worksheet, needed only where several hold something.
    encoding : str, optional
        Such as ``"cp1250"``, for a text file whose encoding is guessed wrongly.
    window : int, optional
        Cut each recording into windows of so many points, as `Dataset.windows` does. No
        window crosses a change of label or a gap.
    step : int, optional
        The points from one window's start to the next; by default `window`.
    intervals : str, Path or DataFrame, optional
        A table of start, end, label and optionally id and group, which labels the rows
        from each start up to its end. Its times are written like the recordings', or
        count points if those have no times. It needs `window`.
    rate : float, optional
        Resample to so many points per second, or per unit of a numeric time column.
    header : bool, optional
        False says that the table has no row of names. Its columns are then named by
        position, as in ``time=0``.
    dayfirst : bool, optional
        Whether the day comes before the month. It is needed only for dates such as
        01/02/2026, which could be either way round.
    model : fitted estimator, optional
        Read as its training data was read, and only its channels, with no labels.

    Returns
    -------
    Dataset
        Labels, ids and groups are strings. Missing values and missing rows are NaN.

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous. The message names the line and the remedy.

    Examples
    --------
    >>> table = pd.DataFrame({
    ...     "Recording": ["a", "a", "a", "b", "b"],
    ...     "Class": ["good", "good", "good", "worn", "worn"],
    ...     "Time (s)": [0.0, 0.1, 0.3, 0.0, 0.1],
    ...     "Flow": [0.1, 0.3, 0.2, 0.9, -0.7],
    ... })
    >>> read_dataset(table)
    Dataset(2 cases, 1 channel, length 2 to 4, rate 10, 2 classes, 1 missing value)
    >>> read_dataset(table, max_gap=1).X[0].round(2)
    array([[0.1 , 0.3 , 0.25, 0.2 ]])
    """
    options = Options.among(locals())
    if model is None:
        return read_cases(path, options)
    options = options_for_model(model := first_to_read(model), options)
    return read_cases(path, options, partial(columns_for_model, model))


def read_cases(
    source: Source, options: Options, choose: Chooser = assign_columns
) -> Dataset:
    """`read_dataset`, with `choose` to decide on the columns under a header."""
    if options.window is None and (options.step or options.intervals is not None):
        raise ValueError(
            f"{'step' if options.step else 'intervals'} needs the number of points in "
            "a case. Give that with window= (--window)."
        )
    reading, chosen = options.given(), {}

    def choose_once(names: list[str], options: Options, source: str) -> Columns:
        if (key := tuple(names)) not in chosen:  # a folder's files are mostly alike
            chosen[key] = choose(names, options, source)
            if options.header is False:  # a position such as -1 depends on the width
                reading.update(chosen[key].roles, n_columns=len(names))
                reading.update(ignore=chosen[key].unused(names))
        return chosen[key]

    with _noted() as notes:
        dataset, name = _read(source, options, choose_once)
        if options.max_gap is not None and options.window is None:
            dataset = dataset.fill_gaps(options.max_gap)
        _check_classes(dataset, name)
    return replace(dataset, source=name, notes=tuple(notes), reading=reading)


def _read(source: Any, options: Options, choose: Chooser) -> tuple[Dataset, str]:
    """The data set, and a name for its source."""
    is_path = isinstance(source, str | PathLike)
    if not (is_path or isinstance(source, pd.DataFrame)):
        source = list(source) if isinstance(source, Iterable) else [source]
    if isinstance(source, list) and not all(
        isinstance(p, str | PathLike) for p in source
    ):
        raise TypeError(
            "path must be a file, a folder, a list of files or a data frame. For "
            "arrays, use Dataset(X, y)."
        )
    if isinstance(source, list) or (is_path and Path(source).expanduser().is_dir()):
        paths = [source] if is_path else source
        name = " and ".join(
            map(str, paths[:1] + [f"{len(paths) - 1:,} more"] * (len(paths) > 1))
        )
        logs = _read_files(paths, options, choose)
    else:
        name = str(source) if is_path else "The data frame"
        part = _read_one(source, options, choose)
        if isinstance(part, Dataset) and not (options.window or options.rate):
            return part, name
        logs = as_logs(part, name)
        logs[0].aliases |= (
            {Path(name).name, Path(name).stem} if len(logs) == 1 else set()
        )
    if options.intervals is not None:
        own = replace(options, header=None, sheet=None)
        label_by_intervals(logs, *_open_table(options.intervals, own, interval_columns))
    return to_dataset(logs, options), name


def _read_files(paths: list[Any], options: Options, choose: Chooser) -> list[Log]:
    files = find_files(paths, ALL_SUFFIXES, options.intervals)
    parts, of_columns = [], column_options(options)
    for first, *rest in batches(list(files.values())):
        parts.append(
            as_logs(own := _read_one(first, of_columns, choose, True), str(first))
        )
        is_log = isinstance(own, list) and len(own) == 1
        if rest and is_log and first.suffix.lower() in TEXT_TABLES:
            with suppress(ValueError):  # one by one, each file names its own fault
                parts += [[log] for log in read_together(rest, of_columns, choose)]
                continue
        parts += [as_logs(_read_one(p, of_columns, choose, True), str(p)) for p in rest]
    for name, logs in zip(files, parts, strict=True):
        name_by_path(logs, name, options)
    return [log for logs in parts for log in logs]


@contextmanager
def _noted() -> Iterator[list[str]]:
    """Collect the warnings, with only a few of a kind, and give them at the end."""
    notes: list[str] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield notes
    finally:
        ours = {str(w.message): w for w in caught if w.category is UserWarning}
        counts: Counter[Any] = Counter()
        for message, each in ours.items():
            counts[kind := (each.filename, each.lineno)] += 1
            notes += [message] * (counts[kind] <= MAX_LIKE_NOTES)
        if len(notes) < len(ours):
            notes.append(f"{len(ours) - len(notes):,} more warnings are like these.")
        for note in notes:
            warnings.warn(note, stacklevel=5)


def _check_classes(dataset: Dataset, source: str) -> None:
    labels = [] if dataset.y is None else dataset.y.tolist()
    counts = Counter(labels)
    usual: dict[str, str] = {}
    for label, n in counts.most_common():
        other = usual.setdefault(spelling_key(label), label)
        if n == 1 < counts[other] or (label != other and is_number(label)):
            some = "one case is" if n == 1 else f"{n:,} cases are"
            warnings.warn(
                f"{source}: {some} labelled {label!r}, which is a class apart "
                f"from {other!r}. If that is a slip, correct it.",
                stacklevel=2,
            )
    distinct = {label.replace(",", ".") for label in counts}
    is_many = len(distinct) > 20 or len(distinct) > max(5, len(labels) / 2)
    if (
        is_many
        and all(map(is_number, distinct))
        and any(re.search(r"\.\d*[1-9]", d) for d in distinct)
    ):
        raise ValueError(
            f"{source}: the labels are {len(distinct):,} different numbers with "
            "fractions, which is regression and not classification. Sort them into a "
            "few named classes, or name another column with label= (--label)."
        )


def open_lines(path: Path, options: Options, n_bytes: int = -1) -> Lines:
    """The lines of a text file or a worksheet, of which there is at least one."""
    if path.suffix.lower() == ".xlsx":
        lines = read_sheet(path, options.sheet)
    else:
        lines = open_text(path, options.encoding, n_bytes)
    if not any(lines):
        raise ValueError(f"{path} is empty. Copy or export it again.")
    return lines


def _read_one(
    source: Any, options: Options, choose: Chooser, is_one_of_many: bool = False
) -> Dataset | list[Log]:
    lines = None
    if not isinstance(source, pd.DataFrame):
        _check_file(path := Path(source).expanduser())
        if (suffix := path.suffix.lower()) in ARRAY_SUFFIXES:
            return read_arrays(path, options, is_one_of_many)
        lines = None if suffix in TABLE_SUFFIXES else open_lines(path, options)
        if lines and suffix == ".arff":
            return read_arff(path, lines, options)
        if lines and (dataset := _headless(path, lines, options, is_one_of_many)):
            return dataset
    return from_table(*_open_table(source, options, choose, lines), is_one_of_many)


def _open_table(
    source: Any, options: Options, choose: Chooser, lines: Lines | None = None
) -> tuple[Table, Columns]:
    if isinstance(source, pd.DataFrame):
        table = frame_table(source, "The data frame", options.dayfirst)
        return table, choose(list(table.frame), options, table.source)
    _check_file(path := Path(source).expanduser())
    if path.suffix.lower() == ".parquet":
        table = frame_table(_read_parquet(path), str(path), options.dayfirst)
        return table, choose(list(table.frame), options, table.source)
    lines = lines or open_lines(path, options)
    check_header(dialect := find_dialect(path, lines, options.header is not False))
    columns = choose(dialect.used_names, options, str(path))
    return next(dialect.tables(columns, [None])), columns


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except (OSError, ValueError, TypeError) as error:
        raise ValueError(
            f"{path} is damaged or not Parquet ({error}). Copy it again."
        ) from None


def _headless(
    path: Path, lines: Lines, options: Options, is_one_of_many: bool
) -> Dataset | None:
    """A file that is .ts or UCR text, or None if it is a table."""
    roles = options.label, options.id, options.time, options.group
    names_columns = any([*roles, options.channels, options.ignore, options.layout])
    suffix = path.suffix.lower()
    if suffix == ".ts" or any(line[:5].lower() == "@data" for _, line in lines):
        if names_columns:
            raise ValueError(f"{path} is .ts, which has no columns. Name none.")
        return read_ts(path, lines)
    is_table = options.label is False or options.header is False or options.decimal
    if names_columns or is_table or is_one_of_many:
        return None
    with warnings.catch_warnings(action="ignore"):  # reading it will give them
        header = find_dialect(path, list(islice(lines, 30))).header
    has_role = suffix == ".tsv" and any(map(role_of, header))
    if not has_role and any(map(NUMERAL.fullmatch, header)):
        return read_ucr(path, lines)
    if all(NUMERAL.fullmatch(cell) or cell.lower() in MISSING for cell in header[1:]):
        with suppress(ValueError):  # a first label such as "user" names no column
            return read_ucr(path, lines)
    return None


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} is not a file or a folder. For a data set's name, use "
            "load_dataset (tscbook bench)."
        )
    if path.suffix.lower() not in ALL_SUFFIXES:
        raise ValueError(
            f"{path}: {path.suffix} files are not supported. Save it as .csv, .tsv, "
            ".xlsx, .parquet, .npz, .ts or .arff, or pass it as a data frame."
        )
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(
            f"{path} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Split its "
            "cases over several files. For one long recording, use "
            "read_recording (predict --stream)."
        )
