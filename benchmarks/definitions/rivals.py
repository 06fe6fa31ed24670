"""Rivals that only the papers' trials need."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from scipy.spatial.distance import cdist

import tscbook as tb
from tscbook.base.classifier import BaseClassifier
from tscbook.methods.mpca import channel_covariance
from tscbook.series import Cases, FloatArray, IntArray


def turning_points(x: FloatArray, count: int) -> FloatArray:
    """The times, as shares of the length, and values of the extreme peaks and troughs.

    The highest peak comes first. A series with too few repeats the last that it has.
    """
    described = []
    for sign in (1, -1):
        padded = np.pad(sign * x, 1, constant_values=-np.inf)
        peaks = np.flatnonzero((sign * x > padded[:-2]) & (sign * x >= padded[2:]))
        ranked = peaks[np.argsort(-sign * x[peaks], kind="stable")]
        chosen = ranked[np.minimum(np.arange(count), len(ranked) - 1)]
        described += [chosen / len(x), x[chosen]]
    return np.concatenate(described)


class Nearest(BaseClassifier):
    """1-NN on z-normalised series, under a subclass's distance."""

    normalize, resample, check_axes = True, False, True

    @abstractmethod
    def _distances(self, new: FloatArray, known: FloatArray) -> FloatArray: ...

    def _fit(self, cases: Cases, targets: IntArray, groups: Any) -> None:
        self.windows_, self.targets_, _ = self._training_windows(cases, targets, groups)

    def _predict(self, cases: Cases) -> FloatArray:
        return self._average_windows(cases, self._predict_windows)

    def _predict_windows(self, windows: FloatArray) -> FloatArray:
        nearest = self._distances(windows, self.windows_).argmin(axis=1)
        return np.eye(len(self.classes_))[self.targets_[nearest]]


class TurningPointClassifier(Nearest):
    """Our reading: compare the three highest and three lowest turning points."""

    def __init__(self, count: int = 3) -> None:
        self.count = count

    def _distances(self, new: FloatArray, known: FloatArray) -> FloatArray:
        new, known = (
            np.apply_along_axis(turning_points, -1, X, self.count).reshape(len(X), -1)
            for X in (new, known)
        )
        return cdist(new, known, "seuclidean", V=known.var(axis=0) + 1e-12)


class TimeDomainClassifier(Nearest):
    """Our reading: count the times at which two series are over a threshold apart."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = threshold

    def _distances(self, new: FloatArray, known: FloatArray) -> FloatArray:
        apart = (np.abs(known - x) > self.threshold for x in new)
        return np.stack([each.sum(axis=(1, 2)) for each in apart])


def lengthen_memory(layers: Any, length: int) -> None:
    """Start each unit with a memory of 1 to `length` steps (Tallec and Ollivier 2018).

    From torch's usual start, a unit forgets half at every step, and often never learns.
    """
    cells = layers.cells
    spans = 1 + (length - 2) * torch.rand(cells.hidden_size)
    with torch.no_grad():
        cells.bias_hh_l0.zero_()
        first, second, *_ = cells.bias_ih_l0.split(cells.hidden_size)
        second.copy_(spans.log())  # an LSTM's forget gate, and a GRU's update gate
        if isinstance(cells, torch.nn.LSTM):
            first.copy_(-spans.log())


class LongMemoryLSTM(tb.LSTMClassifier):
    def _layers(self, channels: int, length: int) -> tuple[torch.nn.Module, int]:
        layers, n_features = super()._layers(channels, length)
        lengthen_memory(layers, length)
        return layers, n_features


class LongMemoryGRU(tb.GRUClassifier):
    def _layers(self, channels: int, length: int) -> tuple[torch.nn.Module, int]:
        layers, n_features = super()._layers(channels, length)
        lengthen_memory(layers, length)
        return layers, n_features


class AlongTime(tb.PatternMatcher):
    """PCA similarity and Eros as MPCA's paper describes them: on the axes of time."""

    def _covariances(self, cases: Cases) -> FloatArray:
        return np.stack([channel_covariance(x[:, : self.length_].T) for x in cases])
