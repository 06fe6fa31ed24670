"""Figures about labelled cases: examples of each class, and a classifier's errors."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from ..series import Cases, as_floats, check_cases, check_count
from .matrices import show_matrix
from .style import BLUE, RED

MAX_CLASSES = 50

Names = Mapping[Any, str] | Sequence[str] | None


def plot_classes(
    X: Any,
    y: ArrayLike,
    per_class: int = 5,
    names: Names = None,
    *,
    channel: int = 0,
    allow_gaps: bool = False,
) -> Figure:
    """Plot the first few cases of each class, one panel a class, on shared axes.

    Parameters
    ----------
    X : array-like of shape (case, channel, time) or (case, time), or a list of cases
        The series, whose lengths may differ.
    y : array-like of shape (case,)
        Labels, of at most 50 classes.
    per_class : int
        The most cases to draw in a panel.
    names : dict or sequence of str, optional
        Panel titles, by label or in the sorted order of the labels.
    channel : int
        The channel to draw.
    allow_gaps : bool
        Draw NaN as a break in the line, and do not refuse it.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = plot_classes([[0, 1, 2], [2, 1, 0, 0]], ["up", "down"])
    >>> [len(ax.lines) for ax in figure.axes]
    [1, 1]
    """
    cases = _check_cases_with_gaps(X) if allow_gaps else check_cases(X)
    labels = _check_labels(y, "y", len(cases))
    check_count("per_class", per_class)
    if check_count("channel", channel, minimum=0) >= len(cases[0]):
        raise ValueError(f"channel must be below {len(cases[0])}, but got {channel}.")
    classes = np.unique(labels)
    titles = _class_names(classes, names)
    n_columns = 2 if len(classes) == 4 else min(len(classes), 3)
    n_rows = math.ceil(len(classes) / n_columns)
    figure = plt.figure(figsize=(6.4, 1.1 + 1.5 * n_rows), layout="constrained")
    for index, (label, title) in enumerate(zip(classes, titles, strict=True)):
        first = figure.axes[0] if index else None
        ax = figure.add_subplot(
            n_rows, n_columns, index + 1, sharex=first, sharey=first
        )
        for case in np.flatnonzero(labels == label)[:per_class]:
            ax.plot(cases[case][channel], color=f"C{index}", linewidth=1.1, alpha=0.8)
        ax.set_title(title, parse_math=False)
        at_left, at_bottom = index % n_columns == 0, index + n_columns >= len(classes)
        ax.tick_params(labelleft=at_left, labelbottom=at_bottom)
        ax.set(xlabel="Time step" * at_bottom, ylabel="Value" * at_left)
    return figure


def plot_confusion(
    y_true: ArrayLike, y_pred: ArrayLike, ax: Axes | None = None, names: Names = None
) -> Axes:
    """Count cases by true class (rows) and predicted class (columns).

    Right answers are blue and errors orange, deeper for a larger share of their row.

    Parameters
    ----------
    y_true : array-like of shape (case,)
        The true labels, of at most 50 classes.
    y_pred : array-like of shape (case,)
        The predicted labels.
    ax : Axes, optional
        Where to draw. The default is the current axes.
    names : dict or sequence of str, optional
        Class names, by label or in the sorted order of the labels.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = plot_confusion(["a", "a", "b"], ["a", "b", "b"], plt.figure().gca())
    >>> [text.get_text() for text in ax.texts]
    ['1', '1', '0', '1']
    """
    from sklearn.metrics import confusion_matrix  # slow, and no other figure needs it

    truth = _check_labels(y_true, "y_true", np.size(y_true))
    predicted = _check_labels(y_pred, "y_pred", len(truth))
    classes, codes = np.unique(np.stack([truth, predicted]), return_inverse=True)
    titles = _class_names(classes, names)
    with warnings.catch_warnings(action="ignore"):  # of one class, or of many
        counts = confusion_matrix(*codes.reshape(2, -1))
    colors = {
        (i, j): (BLUE if i == j else RED, 0.15 + 0.85 * counts[i, j] / counts[i].sum())
        for i, j in np.argwhere(counts)
    }
    ax = show_matrix(counts, ax, colors)
    ticks = range(len(classes))
    crowded = max(map(len, titles)) > 3 and len(classes) * max(map(len, titles)) > 16
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(ticks, titles, parse_math=False, **(slant if crowded else {}))
    ax.set_yticks(ticks, titles, parse_math=False)
    ax.set(xlabel="Predicted class", ylabel="True class")
    return ax


def _check_cases_with_gaps(X: Any) -> Cases:
    cases = [np.atleast_2d(as_floats(case)) for case in X]
    check_cases([np.where(np.isnan(case), 0, case) for case in cases])
    return cases


def _check_labels(y: ArrayLike, name: str, n_cases: int) -> NDArray[Any]:
    labels = np.asarray(y)
    if labels.shape != (n_cases,):
        raise ValueError(
            f"{name} must hold one label for each of {n_cases} cases, "
            f"but has shape {labels.shape}."
        )
    return labels


def _class_names(classes: NDArray[Any], names: Names) -> list[str]:
    if not 0 < len(classes) <= MAX_CLASSES:
        raise ValueError(
            f"A figure has room for 1 to {MAX_CLASSES} classes, but the labels hold "
            f"{len(classes):,}. Pass the cases of a few classes."
        )
    if names is None or isinstance(names, Mapping):
        return [str((names or {}).get(label, label)) for label in classes]
    if len(names) != len(classes):
        raise ValueError(
            f"names must name each of the classes {classes.tolist()}, "
            f"but holds {len(names)}."
        )
    return [str(name) for name in names]
