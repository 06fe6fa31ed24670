"""The base of every classifier: the way from a user's cases to labels and back."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from tscbook.base.estimator import MAX_LENGTH_RATIO, SeriesEstimator, check_labels
from tscbook.base.familiarity import Familiarity
from tscbook.base.lengths import find_events, short_classes, some_of_each
from tscbook.base.windows import (
    ChannelScale,
    cover,
    mean_by_owner,
    stretches,
    usual_length,
)
from tscbook.data.dataset import Dataset
from tscbook.series import (
    Cases,
    FloatArray,
    IntArray,
    check_flags,
    check_number,
    map_series,
)
from tscbook.transforms.paa import resize
from tscbook.transforms.scaling import standard_scores

CASES_AT_A_TIME = 64
#: A case this many windows long is a mixture if its parts are this sure of two classes.
MIXING_RATIO, SURE = 1.5, 0.8


class BaseClassifier(ClassifierMixin, SeriesEstimator, metaclass=ABCMeta):
    """Checks its input once. A subclass sees clean cases, and classes numbered from 0.

    One that needs standardised series of one length asks for `_training_windows`, and
    answers through `_average_windows`.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of the columns of `predict_proba`.
    length_ : int
        The points in the window that the model reads, and slides along a stream.
    """

    normalize: bool
    resample: bool
    scale_: Any
    #: A model from a file that is older than these two has neither.
    familiarity_: Familiarity | None = None
    events_: np.ndarray | None = None

    @abstractmethod
    def _fit(self, cases: Cases, targets: IntArray, groups: Any) -> None: ...

    @abstractmethod
    def _predict(self, cases: Cases) -> FloatArray: ...

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn from labelled series. A fit that fails leaves the model as it was.

        Parameters
        ----------
        X : array-like of shape (case, channel, time) or (case, time)
            The series. Or a list of cases of unequal length. Or a `Dataset`, which
            brings its labels, its groups, and the names by which later channels are
            matched.
        y : array-like of shape (case,)
            The label of each case. It can be left out if `X` is a `Dataset`.
        groups : array-like of shape (case,), optional
            The machine or person behind each case. A model that leaves cases out, to
            calibrate or to validate, then leaves out whole groups.
        """
        with self._all_or_nothing():
            cases, targets, groups = self._check_training_set(X, y, groups)
            self._fit(cases, targets, groups)
            self._remember(cases, targets)
        return self

    def predict_proba(self, X: Any) -> FloatArray:
        """Return the probability of each class, in the order of `classes_`."""
        return self._answer(self._check_new_cases(X))

    def is_familiar(self, X: Any) -> np.ndarray:
        """Return, for each case, whether it is like the cases of the training set.

        A case is unfamiliar if its length, or any channel's extremes, level, drift,
        roughness or share of repeated values, lies far outside theirs. So is a long
        case whose parts are of two classes, unless one is an event and the other its
        background. A probability says which class is nearest, and cannot tell you this.
        """
        cases = self._check_new_cases(X)
        if self.familiarity_ is None:
            return np.ones(len(cases), bool)
        familiar, events = self.familiarity_.covers(cases), np.asarray(self.events_)
        for index in self._longer_than(MIXING_RATIO * self.length_, cases):
            if familiar[index]:
                sure = (self._parts(cases[index]) > SURE).any(axis=0)
                # One of the classes must have all the others as its background.
                backgrounds = events[sure][:, sure].sum(axis=1)
                familiar[index] = backgrounds.max(initial=0) >= sure.sum() - 1
        return familiar

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the share of cases that are labelled correctly.

        Parameters
        ----------
        y
            As for `BaseClassifier.fit`.
        sample_weight : array-like of shape (case,), optional
            How much each case counts in the share. By default all count equally.
        """
        y = X.y if y is None and isinstance(X, Dataset) else y
        if y is None:
            raise ValueError("score needs labels. Pass y, or a Dataset that has them.")
        labels = check_labels(y, np.shape(y)[0])
        return super().score(X, labels, sample_weight)

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable label of each case."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_or_abstain(self, X: Any, threshold: float = 0.8) -> np.ndarray:
        """Return each label, or None if the case is unfamiliar or the model is unsure.

        Parameters
        ----------
        threshold : float
            A case whose top probability does not exceed this gets None.
        """
        check_number("threshold", threshold, 1)
        probabilities = self.predict_proba(cases := self._check_new_cases(X))
        labels = self.classes_[probabilities.argmax(axis=1)].astype(object)
        labels[probabilities.max(axis=1) <= threshold] = None
        labels[~self.is_familiar(cases)] = None
        return labels

    def _remember(self, cases: Cases, targets: IntArray) -> None:
        """Note what the training cases were like, once the subclass has fitted them."""
        self.familiarity_ = Familiarity(
            cases, targets, self.length_, self.normalize, self.resample
        )
        some = some_of_each(targets)
        scaled = [self.familiarity_.scaled(cases[i][:, : self.length_]) for i in some]
        self.events_ = find_events(scaled, targets[some], short_classes(cases, targets))

    def _answer(self, cases: Cases) -> FloatArray:
        """The subclass's answers, but an event in any part of a long case decides."""
        probabilities = self._predict(cases)
        if self.events_ is None:
            return probabilities
        for index in self._longer_than(self.length_, cases):
            if (events := self.events_[:, probabilities[index].argmax()]).any():
                parts = self._parts(cases[index])
                if len(found := parts[events[parts.argmax(axis=1)]]):
                    probabilities[index] = found[found.max(axis=1).argmax()]
        return probabilities

    def _longer_than(self, length: float, cases: Cases) -> list[int]:
        if self.resample:
            return []
        return [index for index, x in enumerate(cases) if x.shape[-1] > length]

    def _parts(self, x: FloatArray) -> FloatArray:
        """The probabilities of overlapping windows, so that none cuts an event."""
        return self._predict(stretches([x], self.length_, overlap=2)[0])

    def _check_training_set(
        self, X: Any, y: Any, groups: Any
    ) -> tuple[Cases, IntArray, Any]:
        if isinstance(X, Dataset):
            y, groups = X.y if y is None else y, X.groups if groups is None else groups
        check_flags(self, "normalize", "resample")
        cases = self._check_training_cases(X)
        targets = self._encode_labels(check_labels(y, len(cases)))
        if groups is not None and np.shape(groups) != (len(cases),):
            raise ValueError(
                f"X has {len(cases)} cases but groups has shape {np.shape(groups)}. "
                "Give one group a case."
            )
        return cases, targets, groups

    def _encode_labels(self, labels: np.ndarray) -> IntArray:
        self.classes_, targets = np.unique(labels, return_inverse=True)
        for label in self.classes_.tolist():
            if isinstance(label, float) and not label.is_integer():
                raise ValueError(
                    f"Unknown label type: y looks continuous, with values such as "
                    f"{label}. If these do name classes, pass them as strings."
                )
        if len(self.classes_) < 2:
            raise ValueError(
                f"y holds only one class, {self.classes_.tolist()[0]!r}. "
                "A classifier needs cases of at least two."
            )
        return targets

    def _training_windows(
        self, cases: Cases, targets: IntArray, groups: Any
    ) -> tuple[FloatArray, IntArray, Any]:
        """Learn the scale and the length. Return windows, with targets and groups."""
        self.longest_ = max(case.shape[-1] for case in cases)
        self.length_ = usual_length(cases)
        self.scale_ = ChannelScale(cases)
        windows = self._windows(cases)
        owners = np.repeat(np.arange(len(cases)), [len(each) for each in windows])
        if groups is not None:
            groups = np.asarray(groups)[owners]
        elif len(owners) > len(cases):
            groups = owners  # a validation split must not part a case's windows
        return np.concatenate(windows), targets[owners], groups

    def _clean(self, x: FloatArray) -> FloatArray:
        """Preprocessing that must see a series at its own length."""
        return x

    def _windows(self, cases: Cases) -> list[FloatArray]:
        """For each case, its ``(window, channel, time)`` ready for the subclass."""

        def prepare(x: FloatArray) -> FloatArray:
            x = x.astype(np.float64)
            x = standard_scores(x) if self.normalize else self.scale_.apply(x)
            x = self._clean(x)
            return resize(x, self.length_) if self.resample else x

        return [cover(x, self.length_) for x in map_series(prepare, cases)]

    def _average_windows(
        self, cases: Cases, function: Callable[[FloatArray], FloatArray]
    ) -> FloatArray:
        """The mean of a function over each case's windows, a few cases at a time."""
        if not self.resample:
            self._refuse_recordings(cases)
        means = []
        for start in range(0, len(cases), CASES_AT_A_TIME):
            windows = self._windows(cases[start : start + CASES_AT_A_TIME])
            owners = np.repeat(np.arange(len(windows)), list(map(len, windows)))
            means.append(mean_by_owner(function(np.concatenate(windows)), owners))
        return np.concatenate(means)

    def _refuse_recordings(self, cases: Cases) -> None:
        for index, case in enumerate(cases):
            if case.shape[-1] > MAX_LENGTH_RATIO * self.longest_:
                raise ValueError(
                    f"Case {index} has {case.shape[-1]:,} points, over "
                    f"{MAX_LENGTH_RATIO} times the longest in training "
                    f"({self.longest_:,}). To label the stretches of a long recording, "
                    "use classify_stream (predict --stream)."
                )
