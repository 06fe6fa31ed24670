"""Series together with what is known about each of them."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tscbook.data.text import spelling_key
from tscbook.data.time_grid import Gap, find_long_gap, interpolate
from tscbook.data.windows import cut_windows
from tscbook.series import Cases, FloatArray, check_choice, check_count

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MAX_NAMES = 20
MAX_LETTERS = 40
# The two "ignore" classes stop MathJax from reading dollar signs as formulas. No
# colour is set, so the table takes those of a light or a dark theme.
TABLE = '<table class="tex2jax_ignore mathjax_ignore"><tbody>{}</tbody></table>'
ROW = (
    '<tr><th scope="row" style="text-align:left;vertical-align:top">{}</th>'
    '<td style="text-align:left">{}</td></tr>'
)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A collection of cases, which unpacks as ``X, y = dataset``.

    It also serves as ``X`` in scikit-learn's splits and searches, which then keep its
    channel names and its rate.

    Attributes
    ----------
    X : ndarray of shape (case, channel, time), or list of (channel, time)
        The values, as float64, with NaN where one is missing. A list when the cases
        differ in length.
    y : ndarray of str, or None
        The label of each case.
    ids : ndarray of str, or None
        The name of each case.
    groups : ndarray of str, or None
        The person or machine that each case came from, for splitting by group.
    channels : list of str, or None
        The name of each channel.
    n_filled : int
        How many values `fill_gaps` has filled in.
    rate : float or None
        Points per second, or per unit of a numeric time column.
    source : str or None
        The file or folder that it was read from.
    notes : tuple of str
        The warnings that reading gave.
    reading : dict
        The options that it was read with, which a model remembers.

    Examples
    --------
    >>> dataset = Dataset(np.zeros((2, 1, 50)), np.array(["calm", "storm"]))
    >>> dataset
    Dataset(2 cases, 1 channel, length 50, 2 classes)
    >>> X, y = dataset
    >>> X.shape
    (2, 1, 50)
    """

    X: Cases
    y: NDArray[np.str_] | None = None
    ids: NDArray[np.str_] | None = None
    groups: NDArray[np.str_] | None = None
    channels: list[str] | None = None
    n_filled: int = 0
    rate: float | None = None
    source: str | None = None
    notes: tuple[str, ...] = ()
    reading: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("y", "ids", "groups"):
            column = getattr(self, name)
            if column is not None and len(column) != len(self.X):
                raise ValueError(
                    f"X has {len(self.X)} cases but {name} has {len(column)} entries. "
                    "Give one entry for each case."
                )
        if self.groups is not None:
            object.__setattr__(self, "groups", _one_spelling(self.groups))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y))

    def __len__(self) -> int:
        return len(self.X)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of cases and of channels, and the greatest length."""
        shapes = (np.atleast_2d(case).shape for case in self.X)
        n_channels, length = max(shapes, default=(0, 0))
        return len(self.X), n_channels, length

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> FloatArray:
        return np.array(self.X, dtype, copy=copy)

    def __getitem__(self, index: Any) -> "Dataset":
        is_split = isinstance(index, tuple) and index[1:] == (...,)  # scikit-learn's
        rows = index[0] if is_split else index
        part = self.subset(np.arange(len(self))[rows] if type(rows) is slice else rows)
        if is_split and self.groups is not None:
            left = Counter(np.asarray(self.groups).tolist())
            left.subtract(taken := np.asarray(part.groups).tolist())
            if any(left[group] > 0 for group in taken):
                warnings.warn(
                    "This split puts cases of one group on both sides, which flatters "
                    "the score. Pass groups=dataset.groups with a splitter such as "
                    "GroupKFold.",
                    stacklevel=2,
                )
        return part

    def __repr__(self) -> str:
        facts = [_count(len(self.X), "case", "cases")]
        if len(self.X):
            shapes = [np.atleast_2d(case).shape for case in self.X]
            low, high = min(shapes)[-1], max(shapes)[-1]
            facts.append(_count(shapes[0][0], "channel", "channels"))
            facts.append(f"length {low}" if low == high else f"length {low} to {high}")
        if self.rate:
            facts.append(f"rate {self.rate:g}")
        if self.y is None:
            facts.append("no labels")
        else:
            facts.append(_count(len(set(self.y)), "class", "classes"))
        if self.groups is not None:
            facts.append(_count(len(set(self.groups)), "group", "groups"))
        if n_missing := sum(int(np.isnan(case).sum()) for case in self.X):
            facts.append(_count(n_missing, "missing value", "missing values"))
        if self.n_filled:
            facts.append(_count(self.n_filled, "filled value", "filled values"))
        return f"Dataset({', '.join(facts)})"

    def _repr_html_(self) -> str:
        """Cases, classes, lengths, channels, gaps and groups, in a small table."""
        cases = self._cases()
        facts = {"Cases": f"{len(cases):,}", "Classes": _tally(self.y)}
        if cases:
            lengths = [case.shape[-1] for case in cases]
            low, middle, high = np.quantile(lengths, [0, 0.5, 1], method="lower")
            spread = f" to {high:,}, median {middle:,}"
            facts["Length"] = f"{low:,}" + (spread if low < high else "")
            names = [_shorten(name) for name in self.channels or []]
            facts["Channels"] = _listing(names) if names else str(len(cases[0]))
        if self.rate:
            facts["Rate"] = f"{self.rate:g}"
        gaps = []
        if missing := [n for case in cases if (n := int(np.isnan(case).sum()))]:
            values = _count(sum(missing), "missing value", "missing values")
            gaps.append(f"{values} in {_count(len(missing), 'case', 'cases')}")
        if self.n_filled:
            gaps.append(_count(self.n_filled, "filled value", "filled values"))
        facts |= {"Gaps": ", ".join(gaps) or "none", "Groups": _tally(self.groups)}
        rows = (ROW.format(name, escape(fact)) for name, fact in facts.items())
        return TABLE.format("".join(rows))

    def fill_gaps(self, max_gap: int) -> "Dataset":
        """Fill short gaps with straight lines, or at an end with the nearest value.

        Parameters
        ----------
        max_gap : int
            The longest run of missing points to fill. A longer one is an error.

        Returns
        -------
        Dataset
            A copy, whose `n_filled` counts the values that were filled.

        Examples
        --------
        >>> filled = Dataset(np.array([[[1, np.nan, 3, np.nan]]])).fill_gaps(max_gap=1)
        >>> filled.X.tolist(), filled.n_filled
        ([[[1.0, 2.0, 3.0, 3.0]]], 2)
        """
        check_count("max_gap", max_gap, minimum=0)
        cases = self._cases()
        for index, case in enumerate(cases):
            if gap := find_long_gap(case, max_gap):
                remedy = f"Pass max_gap={gap.length} (--max-gap {gap.length}) or more, "
                remedy += "or leave"
                if gap.length == case.shape[-1]:
                    remedy = "That is the whole channel, so leave"
                raise ValueError(
                    f"{self._describe(index, gap)}, and max_gap is {max_gap}. "
                    f"{remedy} the recording out of the file, or out of a subset."
                )
        n_filled = self.n_filled + sum(int(np.isnan(case).sum()) for case in cases)
        filled = [interpolate(x).reshape(np.shape(x)) for x in self.X]
        reading = self.reading | {"max_gap": int(max_gap)}
        return replace(self, X=stack_cases(filled), n_filled=n_filled, reading=reading)

    def windows(self, length: int, step: int | None = None) -> "Dataset":
        """Cut each case into windows, which keep its label and group and hold no gap.

        With no groups, each case becomes a group, so that windows which overlap never
        fall in two folds.

        Parameters
        ----------
        length : int
            The points in a window. What is left at the end of a case is dropped.
        step : int, optional
            The points from one window's start to the next; by default `length`.

        Returns
        -------
        Dataset
            Each id is the case's, then ``@``, then the window's first point.

        Examples
        --------
        >>> ramp = Dataset(np.arange(5.0).reshape(1, 1, 5), ids=np.array(["a"]))
        >>> windows = ramp.windows(3, step=2)
        >>> windows.X.tolist(), windows.ids.tolist()
        ([[[0.0, 1.0, 2.0]], [[2.0, 3.0, 4.0]]], ['a@0', 'a@2'])
        """
        return cut_windows(self, length, step, [0] * len(self))

    def subset(self, index: ArrayLike) -> "Dataset":
        """Pick cases, each with its label, id and group.

        Parameters
        ----------
        index : array-like of int or of bool
            Positions, in the order wanted, or a mask with an entry for each case.

        Returns
        -------
        Dataset
            Its `n_filled` is 0, as that is not kept case by case.

        Examples
        --------
        >>> dataset = Dataset(np.zeros((3, 1, 5)), np.array(["a", "b", "a"]))
        >>> dataset.subset(dataset.y == "a")
        Dataset(2 cases, 1 channel, length 5, 1 class)
        """
        index = np.asarray(index)
        if index.ndim != 1 or (index.size and index.dtype.kind not in "biu"):
            raise ValueError(
                "index must be a list of positions or a mask. To pick by name, pass "
                "np.isin(dataset.ids, names)."
            )
        rows = np.arange(len(self.X))[index if index.size else []]
        y, ids, groups = (
            None if column is None else np.asarray(column)[rows]
            for column in (self.y, self.ids, self.groups)
        )
        X = stack_cases([np.array(self.X[row]) for row in rows])
        return replace(self, X=X, y=y, ids=ids, groups=groups, n_filled=0)

    def to_frame(self) -> "pd.DataFrame":
        """Lay the cases out as a long table, which `read_dataset` reads back.

        Returns
        -------
        DataFrame
            The columns are id, group, label, time and the channels, less the group or
            label if there is none. Time counts points, or seconds if there is a rate.
            Unnamed cases and channels are numbered.

        Examples
        --------
        >>> Dataset(np.array([[[0.5, 2.0]]]), np.array(["worn"])).to_frame()
          id label  time  channel_0
        0  0  worn     0        0.5
        1  0  worn     1        2.0
        """
        import pandas as pd  # slow to import, and the bundled sets do without

        cases = self._cases()
        lengths = [case.shape[-1] for case in cases]
        ids = np.arange(len(cases)).astype(str) if self.ids is None else self.ids
        names = self.channels or [f"channel_{c}" for c in range(len(cases[0]))]
        facts = {"id": ids, "group": self.groups, "label": self.y}
        if len(set(ids)) < len(ids) or len({*facts, "time", *names}) < 4 + len(names):
            raise ValueError(
                "A long table needs a different id for each case, and a different name "
                "for each channel, other than id, group, label and time. Rename them."
            )
        table = {k: np.repeat(v, lengths) for k, v in facts.items() if v is not None}
        points = np.concatenate([np.arange(length) for length in lengths])
        table["time"] = points / self.rate if self.rate else points
        return pd.DataFrame(table | dict(zip(names, np.hstack(cases), strict=True)))

    def plot(self, channel: int | str = 0, per_class: int = 5) -> "Figure":
        """Plot one channel of the first few cases of each class. Gaps show as breaks.

        Parameters
        ----------
        channel : int or str
            The channel's position or name.
        per_class : int
            The most cases to draw in a panel.

        Returns
        -------
        Figure

        Examples
        --------
        >>> len(Dataset(np.zeros((2, 1, 9)), np.array(["a", "b"])).plot().axes)
        2
        """
        from tscbook.plots import plot_classes  # matplotlib is slow to import

        if isinstance(channel, str):
            check_choice("channel", channel, self.channels or [])
            channel = list(self.channels or []).index(channel)
        y = ["No labels"] * len(self.X) if self.y is None else self.y
        figure = plot_classes(self.X, y, per_class, channel=channel, allow_gaps=True)
        if self.channels or len(self._cases()[0]) > 1:
            name = self.channels[channel] if self.channels else channel
            figure.suptitle(f"Channel {name}", parse_math=False)
        return figure

    def _refuse_gaps(self) -> None:
        """Stop at a missing value, which only a data set can place by name."""
        for index, x in enumerate(self.X if np.iterable(self.X) else []):
            is_case = isinstance(x, np.ndarray) and x.dtype.kind == "f" and x.ndim < 3
            if is_case and (gap := find_long_gap(np.atleast_2d(x), 0)):
                remedy = f"Fill it by reading with max_gap={gap.length} (--max-gap "
                remedy += f"{gap.length}) or more, or in Python with fill_gaps"
                if gap.length == x.shape[-1]:
                    remedy = "That is the whole channel: add it to ignore= (--ignore)"
                raise ValueError(
                    f"{self._describe(index, gap)}, and NaN cannot be used. {remedy}."
                )

    def _describe(self, index: int, gap: Gap) -> str:
        name = index if self.ids is None else repr(str(self.ids[index]))
        channel = self.channels[gap.channel] if self.channels else gap.channel
        return (
            f"Recording {name}, channel {channel!r}, has a gap of {gap.length} from "
            f"point {gap.start} (counting from 0)"
        )

    def _cases(self) -> list[FloatArray]:
        return [np.atleast_2d(case) for case in self.X]


def stack_cases(cases: Sequence[FloatArray]) -> Cases:
    """One array if the ``(channel, time)`` cases share a shape, otherwise a list."""
    return np.stack(cases) if len({case.shape for case in cases}) == 1 else list(cases)


def _one_spelling(groups: Any) -> Any:
    """Join groups such as Ann and ANN, which in two folds would leak."""
    names = np.asarray(groups).ravel().tolist()
    first: dict[str, str] = {}
    spelled = {
        name: first.setdefault(spelling_key(name), name)
        for name in dict.fromkeys(names)
        if isinstance(name, str)
    }
    if len(first) == len(spelled):
        return groups
    other = next(name for name in spelled if spelled[name] != name)
    warnings.warn(
        f"Groups that differ only in spelling, such as {spelled[other]!r} and "
        f"{other!r}, count as one. If they are two, rename one.",
        stacklevel=4,
    )
    return np.array([spelled.get(name, name) for name in names])


def _count(number: int, singular: str, plural: str) -> str:
    """A number with its noun."""
    return f"{number:,} {singular if number == 1 else plural}"


def _tally(names: Iterable[Any] | None) -> str:
    if names is None:
        return "none"
    # Rarest first, so that a list that is cut short keeps the ones to worry about.
    counts = Counter(names).most_common()
    counts.sort(key=lambda pair: pair[1])
    return _listing([f"{_shorten(name)} ({n:,})" for name, n in counts])


def _listing(items: list[str]) -> str:
    more = f" and {len(items) - MAX_NAMES:,} more" if len(items) > MAX_NAMES else ""
    return f"{len(items):,}: {', '.join(items[:MAX_NAMES])}{more}"


def _shorten(name: Any) -> str:
    text = str(name)
    return text if len(text) <= MAX_LETTERS else text[:MAX_LETTERS] + "..."
