"""Nearest-neighbour search among series, by four measures of likeness."""

import math
from typing import Any, Self

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_is_fitted

from tscbook.methods.mpca import (
    channel_covariance,
    eros,
    own_axes,
    pca_similarity,
    rank_for,
)
from tscbook.models.mpca import MPCA, AlignedEstimator
from tscbook.series import (
    Cases,
    FloatArray,
    IntArray,
    check_choice,
    check_count,
    check_number,
    map_series,
)

AXIS_METHODS = ("pca-similarity", "eros")
#: Queries meet the stored cases in groups of about this many pairs.
PAIRS_AT_A_TIME = 2**20


class PatternMatcher(AlignedEstimator):
    """Store series, and find the ones that are nearest to a query.

    Series are measured as given: nothing is normalised unless you ask.

    Parameters
    ----------
    method : {"mpca", "euclidean", "pca-similarity", "eros"}
        "mpca" is the Frobenius distance between `MPCA` cores, and "euclidean" is that
        between whole series. The other two compare the principal axes of each series'
        channels, so they need several channels, take any lengths, and ignore level,
        amplitude and the order of time. For a similarity s from 0 to 1, their distance
        is ``sqrt(2 - 2 s)``.
    variance
        As for `MPCA`. The PCA similarity factor compares as many axes as hold this
        share in the mean case, but fewer than there are channels.
    lengths
        As for `MPCA`. Here "pad" also measures the tail of a longer query, against each
        case's last value.
    ranks, refine, standardize, check_axes
        As for `MPCA`.

    Attributes
    ----------
    patterns_ : ndarray
        What is stored of each case.
    mpca_ : MPCA
        The fitted compression, if the method is "mpca".

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, y = load_dataset("JapaneseVowels", "train")
    >>> distances, matches = PatternMatcher().fit(X).kneighbors(n_neighbors=3)
    >>> print(y[0], y[matches[0]].tolist())
    1 ['1', '1', '1']
    """

    #: Each case's last values, where padding holds them: (case, channel).
    ends_: FloatArray | None = None

    def __init__(
        self,
        method: str = "mpca",
        *,
        variance: float = 0.98,
        ranks: tuple[int, int] | None = None,
        refine: int = 0,
        standardize: bool = False,
        lengths: str = "pad",
        check_axes: bool = True,
    ) -> None:
        self._store_options(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the cases to be searched.

        Parameters
        ----------
        X, y
            As for `MPCA.fit`.
        """
        check_choice("method", self.method, ("mpca", "euclidean", *AXIS_METHODS))
        check_number("variance", self.variance, 1)
        with self._all_or_nothing():
            cases, self.method_ = self._fit_alignment(X), self.method
            if self.method == "mpca":
                options = self.get_params() | {"check_axes": False}
                del options["method"]
                self.mpca_ = MPCA(**options).fit(cases)
            elif self.method == "euclidean":
                self.mean_ = self._align(cases).mean(axis=0, dtype=np.float64)
            else:
                self._fit_axes(cases)
            self.patterns_ = self._patterns(cases)
            pads = self.lengths == "pad" and self.method not in AXIS_METHODS
            self.ends_ = np.array([x[:, -1] for x in cases], float) if pads else None
        return self

    def kneighbors(
        self, X: Any = None, n_neighbors: int = 5, return_distance: bool = True
    ) -> Any:
        """Return the distances and positions of each query's matches, nearest first.

        Both are ``(query, n_neighbors)``.

        Parameters
        ----------
        X : array-like, optional
            The queries, in any form that `fit` takes. By default they are the stored
            cases, and none is its own neighbour.
        n_neighbors : int
            The matches to find for each query.
        return_distance : bool
            False returns only the positions.
        """
        check_is_fitted(self)
        available = len(self.patterns_) - (X is None)
        if check_count("n_neighbors", n_neighbors) > available:
            raise ValueError(
                f"n_neighbors is {n_neighbors}, but a query has only {available} "
                "case(s) to match. Ask for fewer, or store more."
            )
        cases = None if X is None else self._check_new_cases(X)
        queries = None if cases is None else self._patterns(cases)
        if self.method_ in AXIS_METHODS:
            found = self._most_similar(queries, n_neighbors)
        else:
            found = _nearest(self.patterns_, queries, n_neighbors)
            if cases is not None and queries is not None:
                self._count_tails(cases, queries, *found)
        return found if return_distance else found[1]

    def _count_tails(
        self, cases: Cases, queries: FloatArray, distances: Any, matches: Any
    ) -> None:
        """Answer again, in place, for the queries that outlast every stored case.

        A tail of n points with mean m lies at a squared distance of n |m - e|^2 from
        a held value e, plus its own scatter. So m and e join the search as columns.
        """
        if self.ends_ is None:
            return
        origin = self.ends_[0][:, np.newaxis]  # or a large offset would cost digits
        ends = ((self.ends_.T - origin) / self.scale_).T
        excess = np.array([case.shape[-1] for case in cases]) - self.length_
        for n in np.unique(excess[excess > 0]):
            rows = np.flatnonzero(excess == n)
            tails = (np.array([cases[i][:, -n:] for i in rows]) - origin) / self.scale_
            stored = np.hstack([self.patterns_, np.sqrt(n) * ends])
            asked = np.hstack([queries[rows], np.sqrt(n) * tails.mean(axis=-1)])
            apart, matches[rows] = _nearest(stored, asked, matches.shape[1])
            scatter = n * tails.var(axis=-1).sum(axis=1, keepdims=True)
            distances[rows] = np.sqrt(apart**2 + scatter)

    def _fit_axes(self, cases: Cases) -> None:
        if self.n_channels_ < 2:
            raise ValueError(
                f"{self.method!r} compares how channels move together, but X has only "
                'one. Use method="mpca" or "euclidean".'
            )
        values = own_axes(self._covariances(cases))[0].mean(axis=0)
        if self.method == "pca-similarity":  # all the axes would span the same space
            values = values[: min(rank_for(values, self.variance), len(values) - 1)]
        self.weights_ = values / (values.sum() or 1)

    def _covariances(self, cases: Cases) -> FloatArray:
        kept = self.length_ if self.lengths == "cut" else None
        return map_series(
            lambda x: channel_covariance((x[..., :kept] - x[..., :1]) / self.scale_),
            cases,
        )

    def _patterns(self, cases: Cases) -> FloatArray:
        if self.method_ == "mpca":
            return self.mpca_.project(self._align(cases)).reshape(len(cases), -1)
        if self.method_ == "euclidean":  # centred, or a large offset would cost digits
            centred = (self._align(cases) - self.mean_) / self.scale_
            return centred.reshape(len(cases), -1)
        return own_axes(self._covariances(cases))[1][..., : len(self.weights_)]

    def _most_similar(
        self, queries: FloatArray | None, k: int
    ) -> tuple[FloatArray, IntArray]:
        stored, similarities, matches = self.patterns_, [], []
        asked = stored if queries is None else queries
        step = math.ceil(PAIRS_AT_A_TIME / len(stored))
        for start in range(0, len(asked), step):
            some = asked[start : start + step]
            if self.method_ == "eros":
                table = eros(some, stored, self.weights_)
            else:
                table = pca_similarity(some, stored)
            if queries is None:
                np.fill_diagonal(table[:, start:], -np.inf)
            best = np.argsort(-table, axis=1, kind="stable")[:, :k].copy()
            similarities.append(np.take_along_axis(table, best, axis=1))
            matches.append(best)
        distances = np.sqrt((2 - 2 * np.concatenate(similarities)).clip(min=0))
        return distances, np.concatenate(matches)


def _nearest(stored: FloatArray, queries: FloatArray | None, k: int) -> Any:
    return NearestNeighbors(algorithm="brute").fit(stored).kneighbors(queries, k)
