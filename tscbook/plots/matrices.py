"""Matrices as pictures and as grids of numbers."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ..series import FloatArray, as_floats
from .style import FIELD_CMAP, INK

MAX_CELLS = 2500
PALE = "#A9B0B8"
BLANK = "#F3F5F7"


def show_field(image: ArrayLike, ax: Axes | None = None) -> AxesImage:
    """Show an image of values in [-1, 1], unsmoothed, with row 0 at the top.

    Parameters
    ----------
    image : array-like of shape (rows, columns)
        For example one Gramian field.
    ax : Axes, optional
        Where to draw. The default is the current axes.

    Returns
    -------
    AxesImage
        Pass it to ``figure.colorbar`` for a scale.

    Examples
    --------
    >>> show_field([[1, 0], [0, -0.5]], plt.figure().gca()).get_clim()
    (-1.0, 1.0)
    """
    values = _check_matrix(image, "image")
    ax = ax or plt.gca()
    ax.spines[:].set_visible(True)
    ax.locator_params(integer=True, nbins=4)
    return ax.imshow(
        values, cmap=FIELD_CMAP, vmin=-1, vmax=1, origin="upper", interpolation="none"
    )


def show_matrix(
    matrix: ArrayLike,
    ax: Axes | None = None,
    colors: Any = None,
    *,
    fmt: str | None = None,
    fontsize: float | None = None,
) -> Axes:
    """Show a small matrix as a grid of numbers, with its zeros pale.

    The cell in row ``i`` and column ``j`` is a unit square centred on ``(j, i)``.

    Parameters
    ----------
    matrix : array-like of shape (rows, columns)
        The numbers to show, at most 2,500.
    ax : Axes, optional
        Where to draw. The default is the current axes.
    colors : nested sequence or dict, optional
        Cell colours, as ``colors[i][j]`` or as ``{(i, j): colour}``. A cell that is
        left out, or is ``None``, stays plain. Numbers turn white on dark cells.
    fmt : str, optional
        A format such as ``".1f"``. The default rounds to two decimals.
    fontsize : float, optional
        Size of the numbers in points.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = show_matrix([[1, 0], [0.5, 2]], plt.figure().gca(), {(0, 0): "gold"})
    >>> [text.get_text() for text in ax.texts]
    ['1', '0', '0.5', '2']
    """
    values = _check_matrix(matrix, "matrix")
    if values.size > MAX_CELLS:
        raise ValueError(
            f"A matrix of shape {values.shape} is too large to read as numbers (the "
            f"limit is {MAX_CELLS:,} cells). Show a slice, or use ax.imshow."
        )
    fills = _colors_by_cell(colors, values.shape)
    ax = ax or plt.gca()
    for (row, column), value in np.ndenumerate(values):
        fill = fills.get((row, column))
        fill = BLANK if fill is None else fill
        corner = (column - 0.5, row - 0.5)
        ax.add_artist(Rectangle(corner, 1, 1, facecolor=fill, edgecolor="white", lw=1))
        ax.text(
            column,
            row,
            _number_text(float(value), fmt),
            color=_number_color(float(value), fill),
            fontsize=fontsize,
            ha="center",
            va="center_baseline",
            in_layout=False,
        )
    n_rows, n_columns = values.shape
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5), aspect="equal")
    ax.set(xticks=[], yticks=[], frame_on=False)
    ax.tick_params(length=0)
    return ax


def _check_matrix(matrix: ArrayLike, name: str) -> FloatArray:
    values = as_floats(matrix, name)
    if values.ndim != 2 or values.size == 0:
        raise ValueError(
            f"{name} must be (rows, columns), but has shape {values.shape}. Pick one "
            "from a stack by indexing, or make a vector v a column with v[:, None]."
        )
    return values


def _colors_by_cell(colors: Any, shape: tuple[int, ...]) -> dict[Any, Any]:
    if colors is None or isinstance(colors, dict):
        return colors or {}
    if [len(row) for row in colors] != [shape[1]] * shape[0]:
        raise ValueError(
            f"colors must give one colour to each cell of the {shape} matrix. "
            "To colour only a few, pass {(row, column): colour}."
        )
    return {(i, j): colors[i][j] for i, j in np.ndindex(shape)}


def _number_text(value: float, fmt: str | None) -> str:
    text = f"{value:z.2f}".rstrip("0").rstrip(".") if fmt is None else f"{value:{fmt}}"
    return text.replace("-", "\N{MINUS SIGN}")


def _number_color(value: float, fill: Any) -> str:
    red, green, blue, opacity = to_rgba(fill)
    darkness = opacity * (1 - 0.299 * red - 0.587 * green - 0.114 * blue)
    if darkness > 0.5:
        return "white"
    return PALE if value == 0 and darkness < 0.2 else INK
