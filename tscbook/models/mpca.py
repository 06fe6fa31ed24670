"""MPCA as a transformer, and the one length and unit that it shares with matching."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tscbook.base.estimator import MAX_LENGTH_RATIO, SeriesEstimator
from tscbook.methods.mpca import better_modes, last_axis_modes, rank_for
from tscbook.series import (
    Cases,
    FloatArray,
    as_floats,
    check_choice,
    check_count,
    check_flags,
    check_number,
    map_series,
)
from tscbook.transforms.paa import cut_or_pad, resize


def channel_spreads(cases: Cases) -> FloatArray:
    """The standard deviation of each channel over all cases: (channel, 1)."""
    points = np.concatenate(list(cases), axis=-1, dtype=np.float64)
    rounding = 2 * np.finfo(cases[0].dtype).eps * np.abs(points[:, :1])
    spreads = (points - points[:, :1]).std(axis=1, keepdims=True)
    return np.where(spreads > rounding, spreads, 1)


class AlignedEstimator(SeriesEstimator):
    """Brings series to a length and a scale that are fixed at `fit`."""

    lengths: str
    standardize: bool

    def _fit_alignment(self, X: Any) -> Cases:
        check_choice("lengths", self.lengths, ("pad", "resample", "cut"))
        check_flags(self, "standardize")
        cases = self._check_training_cases(X)
        self.longest_ = self.length_
        if self.lengths == "cut":
            self.length_ = min(case.shape[-1] for case in cases)
        ones = np.ones((self.n_channels_, 1))
        self.scale_ = channel_spreads(cases) if self.standardize else ones
        return cases

    def _align(self, cases: Cases) -> FloatArray:
        if self.lengths == "resample":
            return map_series(lambda x: resize(x, self.length_), cases)
        if self.lengths == "pad":
            self._refuse_long(cases)
        return map_series(lambda x: cut_or_pad(x, self.length_), cases)

    def _refuse_long(self, cases: Cases) -> None:
        for index, case in enumerate(cases if isinstance(cases, list) else cases[:1]):
            if case.shape[-1] > MAX_LENGTH_RATIO * self.longest_:
                raise ValueError(
                    f"Case {index} has {case.shape[-1]:,} points, over "
                    f"{MAX_LENGTH_RATIO} times the longest at fit ({self.longest_:,}), "
                    "so most of it would be ignored. Cut it into windows, or use "
                    'lengths="resample".'
                )


#: Cases are centred in groups of about this many values, which fit in the cache.
VALUES_AT_A_TIME = 2**16


class MPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, AlignedEstimator):
    """Compress each series along its channels and along its time.

    A centred case ``Z`` becomes the small matrix ``U.T @ Z @ V``, called its core.

    Parameters
    ----------
    variance : float
        Each of the two ranks is the least that keeps this share of the variance, were
        the other axis left whole.
    ranks : (int, int), optional
        The numbers of channel modes and of time modes, in place of `variance`.
    refine : int
        The rounds of Lu et al.'s alternating refinement. The paper has none.
    standardize : bool
        Divide each channel by its spread over the training set. Use it when channels
        are in different units, or the one with the largest numbers will rule.
    lengths : {"pad", "resample", "cut"}
        How unequal lengths are made equal. "pad" holds each series' last value up to
        the longest at `fit`, "resample" stretches each to that length, and "cut" cuts
        to the shortest at `fit`, as the paper does. Under "pad" and "cut", what a later
        series has beyond that length is ignored. But "pad" refuses a series that is
        over four times as long, or that has most of its variation there.
    check_axes : bool
        Whether to object to more channels than time points, which usually means
        swapped axes.

    Attributes
    ----------
    channel_modes_ : ndarray of shape (channel, ranks_[0])
        U, with orthonormal columns.
    time_modes_ : ndarray of shape (time, ranks_[1])
        V, with orthonormal columns.
    channel_spectrum_ : ndarray
        All the eigenvalues of the scatter between channels, largest first.
    time_spectrum_ : ndarray
        All the eigenvalues of the scatter between times, largest first.
    mean_ : ndarray of shape (channel, time)
        The mean case, which is subtracted from each before it is compressed.

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, _ = load_dataset("BasicMotions", "train")
    >>> mpca = MPCA(ranks=(3, 10)).fit(X)
    >>> mpca.transform(X).shape, mpca.inverse_transform(mpca.transform(X)).shape
    ((40, 30), (40, 6, 100))
    """

    def __init__(
        self,
        variance: float = 0.98,
        *,
        ranks: tuple[int, int] | None = None,
        refine: int = 0,
        standardize: bool = False,
        lengths: str = "pad",
        check_axes: bool = True,
    ) -> None:
        self._store_options(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the mean and the modes.

        Parameters
        ----------
        X : array-like of shape (case, channel, time) or (case, time)
            The series. Or a list of cases of unequal length, or a `Dataset`.
        y
            Ignored. It is there for scikit-learn's pipelines.
        """
        check_number("variance", self.variance, 1)
        check_count("refine", self.refine, minimum=0)
        if self.ranks is not None and np.shape(self.ranks) != (2,):
            raise ValueError(f"ranks must be (channel, time), but got {self.ranks!r}.")
        with self._all_or_nothing():
            self._fit(self._align(self._fit_alignment(X)))
        return self

    def project(self, X: Any) -> FloatArray:
        """Return the cores, as ``(case, ranks_[0], ranks_[1])``."""
        blocks = self._centred(self._align(cases := self._check_new_cases(X)))
        if self.lengths == "pad":
            self._refuse_tails(cases)
        U, V = self.channel_modes_, self.time_modes_
        return np.concatenate([U.T @ Z @ V for Z in blocks])

    def transform(self, X: Any) -> FloatArray:
        """Return each core as one row, which any classifier can read."""
        return self.project(X).reshape(-1, self._n_features_out)

    def inverse_transform(self, cores: Any) -> FloatArray:
        """Rebuild ``(case, channel, time)`` from rows or cores, in its own units.

        Parameters
        ----------
        cores : array-like
            What `transform` or `project` returned.
        """
        check_is_fitted(self)
        cores = as_floats(cores, "cores")
        if cores.shape[1:] not in (self.ranks_, (self._n_features_out,)):
            raise ValueError(
                f"cores must come from transform or project, with the ranks "
                f"{self.ranks_}, but has shape {cores.shape}."
            )
        if not np.isfinite(cores).all():
            raise ValueError("cores holds NaN or infinity. Drop those cases.")
        Z = self.channel_modes_ @ cores.reshape(-1, *self.ranks_) @ self.time_modes_.T
        return Z * self.scale_ + self.mean_

    @property
    def ranks_(self) -> tuple[int, int]:
        """The numbers of channel modes and of time modes."""
        return self.channel_modes_.shape[1], self.time_modes_.shape[1]

    @property
    def _n_features_out(self) -> int:
        return math.prod(self.ranks_)

    def _refuse_tails(self, cases: Cases) -> None:
        """A core has no room for what lies past `length_`, so that must be the less."""
        level = self.mean_.mean(axis=-1, keepdims=True)
        for index, x in enumerate(cases):
            if x.shape[-1] > self.length_:
                energy = (((x - level) / self.scale_) ** 2).sum(axis=0)
                if energy[self.length_ :].sum() > energy[: self.length_].sum():
                    raise ValueError(
                        f"Most of the variation in case {index} lies after point "
                        f"{self.length_:,}, where the longest case at fit ended, and "
                        'would be ignored. Cut it, or use lengths="resample".'
                    )

    def _fit(self, X: FloatArray) -> None:
        n_cases, n_channels, length = X.shape
        self.mean_ = X.mean(axis=0, dtype=np.float64)
        self.time_spectrum_, V = last_axis_modes(
            self._centred(X), n_cases * n_channels, length
        )
        self.channel_spectrum_, U = last_axis_modes(
            (Z.mT for Z in self._centred(X)), n_cases * length, n_channels
        )
        P, Q = self._choose_ranks()
        U, V = U[:, :P], V[:, :Q]
        for _ in range(self.refine):
            U = better_modes(U, ((Z @ V).mT for Z in self._centred(X)), n_cases * Q)
            V = better_modes(V, (U.T @ Z for Z in self._centred(X)), n_cases * P)
        self.channel_modes_, self.time_modes_ = U.copy(), V.copy()

    def _choose_ranks(self) -> list[int]:
        spectra = self.channel_spectrum_, self.time_spectrum_
        if self.ranks is None:
            return [rank_for(values, self.variance) for values in spectra]
        ranks = [check_count("Each rank", rank) for rank in self.ranks]
        most = len(spectra[0]), len(spectra[1])
        if ranks[0] > most[0] or ranks[1] > most[1]:
            raise ValueError(
                f"ranks is (channel, time) and at most {most} for this data, but got "
                f"{self.ranks!r}."
            )
        return ranks

    def _centred(self, X: FloatArray) -> Iterator[FloatArray]:
        step = math.ceil(VALUES_AT_A_TIME / X[0].size)
        for start in range(0, len(X), step):
            Z = X[start : start + step] - self.mean_
            yield Z / self.scale_ if self.standardize else Z
