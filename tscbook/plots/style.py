"""The book's colours and figure style."""

import sys
from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#6E7681"
LIGHT = "#E4E7EB"
INK = "#22272E"
#: Blue at -1, white at 0 and orange at +1. An odd count puts white in the middle.
FIELD_CMAP = LinearSegmentedColormap.from_list(
    "field", ["#08457E", "#5BA3D0", "white", "#EE8A4E", "#A32C00"], N=255
)

PIXELS_PER_INCH = 100


def use_book_style() -> None:
    """Draw every later figure in the book's style.

    In a notebook, figures are also stored at twice the screen's resolution with a
    palette of 256 colours, which keeps them sharp and small.

    Examples
    --------
    >>> with plt.rc_context():
    ...     use_book_style()
    ...     plt.rcParams["axes.titlelocation"]
    'left'
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        # The inline back end installs its own formatter as it loads, so load it first.
        plt.switch_backend(plt.get_backend())
        shell.display_formatter.formatters["image/png"].for_type(
            Figure, lambda figure: (to_png(figure), {"width": screen_width(figure)})
        )
    plt.style.use(Path(__file__).with_name("book.mplstyle"))


def screen_width(figure: Figure) -> int:
    """The width at which a page shows the figure, in CSS pixels."""
    return round(figure.get_figwidth() * PIXELS_PER_INCH)


def to_png(figure: Figure) -> bytes:
    """Render a figure as a palette PNG of twice its screen width."""
    full, small = BytesIO(), BytesIO()
    figure.savefig(full, format="png", dpi=2 * PIXELS_PER_INCH)
    _quantize(Image.open(full).convert("RGB")).save(small, format="png", optimize=True)
    return small.getvalue()


def _quantize(image: Image.Image) -> Image.Image:
    """Reduce to 256 colours, each the commonest of those that it stands for.

    Pillow's own choice of palette would tint flat fills.
    """
    reduced = image.quantize(256, Image.Quantize.MAXCOVERAGE)
    pixels, entries = np.array(image).reshape(-1, 3), np.array(reduced).ravel()
    codes = pixels @ [1 << 16, 1 << 8, 1]
    _, examples, counts = np.unique(codes, return_index=True, return_counts=True)
    palette = np.zeros((256, 3), dtype=np.uint8)
    for pixel in examples[np.argsort(counts, kind="stable")]:
        palette[entries[pixel]] = pixels[pixel]
    reduced.putpalette(palette.tobytes())
    return reduced
