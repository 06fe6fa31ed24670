"""Convolution as a product with a sparse block Toeplitz matrix."""

from typing import Any

import numpy as np
from scipy import sparse

from tscbook.series import FloatArray, as_floats, check_choice, check_count

MODES = ("full", "same", "valid")
MAX_ENTRIES = 10**8


def kept_outputs(length: int, width: int, mode: str) -> range:
    """Which outputs of the full convolution a mode keeps, along one axis."""
    if mode == "valid":
        return range(width - 1, length)
    if mode == "same":
        return range((width - 1) // 2, (width - 1) // 2 + length)
    return range(length + width - 1)


def toeplitz_block(w: FloatArray, length: int, mode: str) -> sparse.csr_array:
    """The matrix of 1-D convolution with w: its entry (i, j) is w[i - j]."""
    shape = (length + len(w) - 1, length)
    full = sparse.diags_array(w, offsets=-np.arange(len(w)), shape=shape, dtype=w.dtype)
    return full.tocsr()[kept_outputs(length, len(w), mode), :]


def block_toeplitz(
    W: FloatArray, shape: tuple[int, int], mode: str
) -> sparse.csr_array:
    """The matrix of 2-D convolution: row r of W fills block diagonal r."""
    height, width = shape
    terms = [
        sparse.kron(
            toeplitz_block(one_hot, height, mode),  # ones where the block belongs
            toeplitz_block(row, width, mode),
            format="csr",
        )
        for one_hot, row in zip(np.eye(len(W), dtype=W.dtype), W, strict=True)
    ]
    return sum(terms[1:], start=terms[0])


def multiply_images(H: sparse.csr_array, images: FloatArray) -> FloatArray:
    """H times each flattened image: (case, height, width) to (case, output)."""
    columns = images.reshape(len(images), -1).T  # (pixel, case)
    return (H @ columns).T


def toeplitz_matrix(
    kernel: Any, image_shape: tuple[int, int], mode: str = "full"
) -> sparse.csr_array:
    """Build the matrix that convolves an image, flattened row by row, with a kernel.

    Parameters
    ----------
    kernel : array-like of shape (height, width)
        The weights to convolve with.
    image_shape : (int, int)
        The height and width of the image.
    mode : {"full", "same", "valid"}
        "full" keeps every output that the kernel touches, "same" the middle ones in the
        image's shape, and "valid" those where the kernel lies wholly inside the image.

    Returns
    -------
    scipy.sparse.csr_array of shape (outputs, pixels)
        A matrix of over 100 million entries is refused.

    Examples
    --------
    >>> toeplitz_matrix([[1, 2], [3, 4]], (2, 2)) @ [5, 6, 7, 8]
    array([ 5., 16., 12., 22., 60., 40., 21., 52., 32.])
    """
    check_choice("mode", mode, MODES)
    kernel = _check_planes(kernel, "kernel")
    if kernel.ndim != 2 or np.shape(image_shape) != (2,):
        raise ValueError(
            "kernel and image_shape must both be (height, width), but the kernel has "
            f"shape {kernel.shape} and image_shape is {image_shape!r}."
        )
    height, width = (check_count("Each side of an image", n) for n in image_shape)
    if mode == "valid" and (kernel.shape[0] > height or kernel.shape[1] > width):
        raise ValueError(
            f"A kernel of shape {kernel.shape} does not fit inside an image of shape "
            f'{(height, width)}, so mode="valid" has no output. Use "full" or "same".'
        )
    if (entries := height * width * kernel.size) > MAX_ENTRIES:
        raise ValueError(
            f"The matrix would hold {entries:,} entries, over the limit of "
            f"{MAX_ENTRIES:,}. Use scipy.signal.fftconvolve at this size."
        )
    return block_toeplitz(kernel, (height, width), mode)


def toeplitz_convolve(images: Any, kernel: Any, mode: str = "full") -> FloatArray:
    """Convolve many images with one kernel, building its matrix once.

    This is true convolution, as in `scipy.signal.convolve2d`: the kernel is flipped.

    Parameters
    ----------
    images : array-like of shape (..., height, width)
        One image, or any stack of them.
    kernel, mode
        As for `toeplitz_matrix`.

    Returns
    -------
    ndarray of shape (..., output height, output width)
        float32 if the images are, and otherwise float64.

    Examples
    --------
    >>> toeplitz_convolve([[5, 6], [7, 8]], [[1, 2], [3, 4]])
    array([[ 5., 16., 12.],
           [22., 60., 40.],
           [21., 52., 32.]])
    """
    images = _check_planes(images, "images")
    kernel = as_floats(kernel, "kernel").astype(images.dtype)
    *batch, height, width = images.shape
    H = toeplitz_matrix(kernel, (height, width), mode)
    rows = len(kept_outputs(height, len(kernel), mode))
    flat = multiply_images(H, images.reshape(-1, height, width))
    return flat.reshape(*batch, rows, -1)


def _check_planes(values: Any, name: str) -> FloatArray:
    array = as_floats(values, name)
    if array.ndim < 2 or array.size == 0:
        raise ValueError(
            f"{name} must have rows and columns, but has shape {array.shape}. "
            "A single row r is passed as [r]."
        )
    if not np.isfinite(array).all():
        *image, row, column = np.argwhere(~np.isfinite(array))[0]
        axes = zip(("case", "channel"), image, strict=False)
        place = "".join(f"{axis} {index}, " for axis, index in axes)
        raise ValueError(
            f"There is NaN or infinity in {name} at {place}row {row}, column {column} "
            "(counting from 0). Replace it with a number."
        )
    return array
