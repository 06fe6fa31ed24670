"""The nearest-neighbour baselines: Euclidean distance, DTW and SAX."""

import math
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.spatial.distance import cdist
from scipy.special import softmax

from tscbook.base.classifier import BaseClassifier
from tscbook.features.calibration import fit_softmax
from tscbook.series import (
    Cases,
    FloatArray,
    IntArray,
    check_choice,
    check_count,
    check_number,
)
from tscbook.transforms.paa import paa
from tscbook.transforms.sax import symbol_gaps, to_symbols

WINDOWS = (*(percent / 100 for percent in range(11)), 0.12, 0.15, 0.2, 0.3, 0.5, 1.0)
#: At most this many training series are left out to calibrate the probabilities.
MAX_LEFT_OUT = 200
#: The share of each answer that is spread over all classes, so that none is 0 or 1.
DOUBT = 1e-4
#: DTW is calibrated on Euclidean distances, to keep `fit` quick. Those understate it
#: just where it helps, so its sharpness is at least this, which is usual for it.
LEAST_DTW_SHARPNESS = 8.0


class NearestNeighborClassifier(BaseClassifier):
    """Give each series the label of the nearest training series (1-NN).

    A class's probability falls with how much further away its nearest series is. How
    fast it falls is learned from training series that are left out in turn. For DTW
    these are compared by Euclidean distance, so its probabilities are rougher.

    Parameters
    ----------
    metric : {"euclidean", "dtw", "sax"}
        The distance between two series. DTW is tslearn's, with one warping path for all
        channels. SAX compares words by their lower-bounding distance, and breaks its
        many ties by how far apart the symbols are.
    window : float or "auto"
        For DTW, the furthest that a point may be moved, as a share of the length.
        0 is Euclidean distance and 1 is no limit. "auto" learns it, as ``window_``, by
        leave-one-out on the training set: from 0 to 10% in steps of 1%, then coarsely.
    n_neighbors : int
        The number of nearest series that vote. Of classes with equal votes, the one
        whose last voter is nearest wins.
    points_per_symbol : int
        For SAX, the width of the segment that becomes one symbol.
    n_symbols : int
        For SAX, the size of the alphabet.
    normalize, resample, check_axes
        As for `NetworkClassifier`.
    n_jobs : int, optional
        The threads that measure distances; by default one, and -1 is one for each core.

    Attributes
    ----------
    window_ : float
        For DTW, the warping window in use.

    Examples
    --------
    >>> model = NearestNeighborClassifier("dtw")
    >>> model.fit([[0, 1, 0, 0], [0, 0, 0, 0]], ["bump", "flat"])
    NearestNeighborClassifier(metric='dtw')
    >>> model.predict([[0, 0, 1, 0]]).tolist()
    ['bump']
    """

    metric: str
    window: float | str
    points_per_symbol: int
    n_symbols: int
    n_neighbors: int
    n_jobs: int | None
    #: None in a file from before the probabilities were graded.
    sharpness_: float | None = None

    def __init__(
        self,
        metric: str = "euclidean",
        *,
        window: float | str = 1.0,
        n_neighbors: int = 1,
        points_per_symbol: int = 5,
        n_symbols: int = 8,
        normalize: bool = False,
        resample: bool = False,
        check_axes: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self._store_options(locals())

    def _fit(self, cases: Cases, targets: IntArray, groups: Any) -> None:
        check_choice("metric", self.metric, ("euclidean", "dtw", "sax"))
        check_count("points_per_symbol", self.points_per_symbol)
        check_count("n_symbols", self.n_symbols, minimum=2)
        if isinstance(self.window, str):
            check_choice("window, unless it is a number,", self.window, ["auto"])
        else:
            check_number("window, as a share of the length,", self.window, 1)
        windows, targets, groups = self._training_windows(cases, targets, groups)
        if check_count("n_neighbors", self.n_neighbors) > len(windows):
            raise ValueError(
                f"n_neighbors is {self.n_neighbors}, but there are only {len(windows)} "
                "training series. Ask for fewer."
            )
        self.windows_, self.targets_, self.metric_ = windows, targets, self.metric
        if self.metric == "dtw" and self.window == "auto":
            self.window_ = learn_window(windows, targets, self.n_jobs)
        elif self.metric == "dtw":
            self.window_ = float(self.window)
        least = LEAST_DTW_SHARPNESS if self.metric == "dtw" else 0
        self.sharpness_ = max(self._calibrate(groups), least)

    def _calibrate(self, groups: Any) -> float:
        """The sharpness that best fits some series, each left out with its group."""
        windows, targets = self.windows_, self.targets_
        units = np.unique(np.asarray(groups, str), return_inverse=True)[1]
        if not units.any():  # no groups, or all the cases in one
            units = np.arange(len(targets))
        some = np.random.default_rng(0).permutation(len(targets))[:MAX_LEFT_OUT]
        if self.metric_ == "dtw":
            distances = cdist(_flatten(windows[some]), _flatten(windows))
        else:
            distances = self._distances(windows[some])
        others = units[some, np.newaxis] != units
        distances[~others] = np.inf
        # A series with none of its class left to find says nothing of a new one.
        fair = (others & (targets[some, np.newaxis] == targets)).any(axis=1)
        scores = closeness(distances, targets, self.n_neighbors)[fair]
        even = np.ones(len(self.classes_), int)  # a lean would change the labels
        truth, weights = targets[some][fair], np.ones(len(scores))
        # Tripled, so that with one series a class, a close match is still a sure one.
        return 3 * fit_softmax(3 * scores, truth, even, weights)[0]

    def _predict(self, cases: Cases) -> FloatArray:
        return self._average_windows(cases, self._predict_windows)

    def _predict_windows(self, windows: FloatArray) -> FloatArray:
        parts = np.array_split(
            windows, min(effective_n_jobs(self.n_jobs), len(windows))
        )
        measure = Parallel(self.n_jobs, prefer="threads")
        distances = np.concatenate(measure(map(delayed(self._distances), parts)))
        if self.sharpness_ is None:
            return np.eye(len(self.classes_))[self.targets_[distances.argmin(axis=1)]]
        scores = self.sharpness_ * closeness(distances, self.targets_, self.n_neighbors)
        return (1 - DOUBT) * softmax(scores, axis=1) + DOUBT / len(self.classes_)

    def _distances(self, windows: FloatArray) -> FloatArray:
        if self.metric_ == "dtw":
            return dtw_distances(windows, self.windows_, self.window_)
        if self.metric_ == "sax":
            return self._sax_distances(windows)
        return cdist(_flatten(windows), _flatten(self.windows_))

    def _sax_distances(self, windows: FloatArray) -> FloatArray:
        size = math.ceil(self.length_ / self.points_per_symbol)
        new, known = (
            _flatten(to_symbols(paa(x, size), self.n_symbols))
            for x in (windows, self.windows_)
        )
        symbols = np.arange(self.n_symbols)
        tie_break = 1e-9 * (symbols[:, np.newaxis] - symbols) ** 2
        cost = symbol_gaps(self.n_symbols) ** 2 + tie_break
        return np.stack([cost[word, known].sum(axis=1) for word in new])


def closeness(distances: FloatArray, targets: IntArray, k: int) -> FloatArray:
    """The winning class's distance over each class's own: (case, class), at most 1.

    If the winner has m of the k nearest series, a class's distance is to its mth.
    """
    rows = np.arange(len(distances))
    nearest = np.full((len(rows), targets.max() + 1, k), np.inf)
    for label in range(nearest.shape[1]):
        own = np.sort(distances[:, targets == label], axis=1)[:, :k]
        nearest[:, label, : own.shape[1]] = own
    last_voter = np.sort(nearest.reshape(len(rows), -1), axis=1)[:, k - 1]
    votes = (nearest <= last_voter[:, np.newaxis, np.newaxis]).sum(axis=-1)
    reach = nearest[rows, :, votes.max(axis=1) - 1]
    least = reach.min(axis=1, keepdims=True)
    ratios = np.divide(least, reach, out=np.ones_like(reach), where=reach > least)
    ratios[rows, targets[distances.argmin(axis=1)]] += 1e-9  # the first of equals wins
    return ratios


def dtw_distances(
    new: FloatArray, known: FloatArray | None, window: float, n_jobs: int | None = None
) -> FloatArray:
    """tslearn's DTW from each new case to each known one, or among the new ones."""
    from tslearn.metrics import cdist_dtw  # takes seconds to import

    return cdist_dtw(
        new.transpose(0, 2, 1),
        None if known is None else known.transpose(0, 2, 1),
        global_constraint="sakoe_chiba",
        sakoe_chiba_radius=_radius(window, new.shape[-1]),
        n_jobs=n_jobs,
    )


def learn_window(
    windows: FloatArray, targets: IntArray, n_jobs: int | None = None
) -> float:
    """The narrowest window with the best leave-one-out accuracy."""
    distinct = {_radius(w, windows.shape[-1]): w for w in reversed(WINDOWS)}
    best, most_right = 0.0, -1
    for window in sorted(distinct.values()):
        distances = dtw_distances(windows, None, window, n_jobs)
        np.fill_diagonal(distances, np.inf)
        right = np.sum(targets[distances.argmin(axis=1)] == targets)
        if right > most_right:
            best, most_right = window, right
        if right == len(targets):
            break
    return best


def _radius(window: float, length: int) -> int:
    return math.ceil(round(window * length, 9))


def _flatten(windows: np.ndarray) -> np.ndarray:
    return windows.reshape(len(windows), -1)
