"""The transformer that fits a size and a scale, and stacks images of series."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from tscbook.base.estimator import SeriesEstimator, check_labels
from tscbook.data.dataset import Dataset
from tscbook.methods.gram import FIELDS, check_interval, scale_each
from tscbook.series import (
    Cases,
    FloatArray,
    check_choice,
    check_count,
    check_series,
    check_time_last,
    map_series,
)
from tscbook.transforms.image_size import MAX_BYTES, check_image_bytes
from tscbook.transforms.markov import check_bins, transition_fields
from tscbook.transforms.paa import resize
from tscbook.transforms.recurrence import state_distances
from tscbook.transforms.scaling import rescale
from tscbook.transforms.shortening import least_variance_kept, loses_a_class

SIZES = (32, 48, 64, 96, 128)
ENOUGH_VARIANCE = 0.75
TOO_LITTLE_VARIANCE = 0.5
STARTING_VARIANCE, FLATTENED = 0.25, 0.08
#: A class that loses more than this is loud enough to leave its mark on the image.
FAINT_LOSS = 0.1


def choose_size(cases: Cases, labels: np.ndarray) -> tuple[int, str]:
    """The smallest size that keeps every class and channel, and any loss in words."""
    for size in SIZES:
        least = least_variance_kept(cases, labels, size)
        if least >= ENOUGH_VARIANCE and not loses_a_class(cases, labels, size):
            return size, ""
    if least < TOO_LITTLE_VARIANCE:
        problem = (
            f"keeps only {least:.0%} of the variance of some class or channel: its "
            "fast changes are averaged away. Unless they are noise, pass"
        )
    elif least > 1 - FAINT_LOSS and loses_a_class(cases, labels, size):
        problem = "averages away the fast changes that mark one of the classes. Pass"
    else:
        return size, ""
    return size, (
        f"At size {size}, the largest that is chosen automatically, an image {problem} "
        "a larger size, or cut the series shorter."
    )


def least_size(cases: Cases, labels: np.ndarray) -> tuple[int, str]:
    """`choose_size` if the smallest flattens a class, and else a smaller start.

    It is for a search that goes on upwards from there, if the classes ask for that.
    """
    if least_variance_kept(cases, labels, SIZES[0]) >= FLATTENED:
        for size in SIZES:
            if least_variance_kept(cases, labels, size) >= STARTING_VARIANCE:
                return size, ""
    return choose_size(cases, labels)


class SeriesImager(TransformerMixin, SeriesEstimator):
    """Turn series into stacks of images, on a scale learned from the training set.

    One scale for all cases keeps their level and amplitude, which `gramian_field`
    erases. Values beyond the training range are clipped to it. Every case is resized
    to the same number of points, whatever its length.

    Parameters
    ----------
    size : int or "auto"
        The side of the images. "auto" takes the first of 32, 48, 64, 96 and 128 that
        keeps 75% of the variance in every channel, and in every class if `fit` is
        given labels. It passes over a size that would erase a class's only mark. It
        warns if even 128 does that, or keeps less than half.
    fields : sequence of {"sum", "difference", "recurrence", "markov"}
        The images to make of each channel: the two Gramian fields, the distances
        between the scaled values, and the Markov field, which no scaling affects.
    interval : (float, float)
        Where the range of the values is mapped to, within [-1, 1].
    scaling : {"train", "series"}
        Whose range is mapped to `interval`: the training set's, by channel, or each
        series' own.
    n_bins : int or "size"
        The bins of the Markov field. "size" means as many as the image has rows, or
        as the series have points if that is fewer.
    max_bytes : int
        The size of the largest result that `transform` will make. The default is 4 GiB.
    check_axes : bool
        Whether to object to more channels than time points, which usually means
        swapped axes.

    Attributes
    ----------
    size_ : int
        The side of the images.
    n_bins_ : int
        The bins of the Markov field.
    low_ : ndarray of shape (channel, 1)
        The least value of the resized training series.
    high_ : ndarray of shape (channel, 1)
        Their greatest value.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(5, 3, 40))
    >>> SeriesImager(size=16, fields=("sum", "difference")).fit_transform(X).shape
    (5, 6, 16, 16)
    """

    def __init__(
        self,
        size: int | str = "auto",
        fields: Sequence[str] = ("sum",),
        interval: tuple[float, float] = (0, 1),
        *,
        scaling: str = "train",
        n_bins: int | str = 8,
        max_bytes: int = MAX_BYTES,
        check_axes: bool = True,
    ) -> None:
        self._store_options(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the size and the range of each channel.

        Parameters
        ----------
        X
            As for `MPCA.fit`.
        y : array-like of shape (case,), optional
            The labels, which only ``size="auto"`` uses. A `Dataset` brings its own.
        """
        with self._all_or_nothing():
            cases = self._check_training_cases(X)
            if isinstance(X, Dataset):
                y = X.y if y is None else y
            elif y is None and self.check_axes and self._fitted_on_table:
                check_time_last(check_series(X))
            labelled = y is not None and self.size == "auto"
            labels = check_labels(y, len(cases)) if labelled else np.zeros(len(cases))
            self._fit(cases, labels)
        return self

    def _fit(self, cases: Cases, labels: np.ndarray) -> None:
        check_interval(self.interval)
        check_choice("scaling", self.scaling, ("train", "series"))
        if isinstance(self.fields, str) or not len(self.fields):
            raise ValueError(
                f'fields must be a list such as ["sum"], but got {self.fields!r}.'
            )
        for field in self.fields:
            check_choice("Each field", field, [*FIELDS, "recurrence", "markov"])
        if self.size == "auto":
            self.size_, loss = choose_size(cases, labels)
            if loss:
                warnings.warn(loss, stacklevel=3)
        else:
            self.size_ = check_count("size", self.size)
        most = max(min(self.size_, self.length_), 2)
        self.n_bins_ = check_bins(most if self.n_bins == "size" else self.n_bins)
        check_image_bytes(self._depth, self.size_, cases[0].itemsize, self.max_bytes)
        resized = self._resize(cases)
        self.low_ = resized.min(axis=(0, 2))[:, np.newaxis]
        self.high_ = resized.max(axis=(0, 2))[:, np.newaxis]

    def transform(self, X: Any) -> FloatArray:
        """Return ``(case, channel * field, size, size)``; fields vary fastest."""
        cases = self._check_new_cases(X)
        dtype = cases[0].dtype
        n_images = len(cases) * self._depth
        check_image_bytes(n_images, self.size_, dtype.itemsize, self.max_bytes)
        return self.make_images(cases, dtype)

    def make_images(self, cases: Cases, dtype: Any) -> FloatArray:
        """`transform` for cases that are already checked, with a choice of dtype."""
        if self.scaling == "series":
            u = scale_each(cases, self.size_, self.interval)
        else:
            u = rescale(self._resize(cases), self.low_, self.high_, self.interval)
        images = [self._field(name, cases, u.astype(dtype)) for name in self.fields]
        stack = np.stack(images, axis=2, dtype=dtype)
        return stack.reshape(len(cases), self._depth, self.size_, self.size_)

    def _field(self, name: str, cases: Cases, u: FloatArray) -> FloatArray:
        if name == "markov":  # its steps are counted before any averaging
            fields = partial(transition_fields, size=self.size_, n_bins=self.n_bins_)
            return map_series(fields, cases)
        if name == "recurrence":
            return state_distances(u[..., np.newaxis, :])
        return FIELDS[name](u)

    @property
    def _depth(self) -> int:
        return self.n_channels_ * len(self.fields)

    def _resize(self, cases: Cases) -> FloatArray:
        return map_series(lambda x: resize(x.astype(np.float64), self.size_), cases)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
