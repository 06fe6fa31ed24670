"""The experiments' data that is not simply a set of the archive."""

import os
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.preprocessing import MinMaxScaler

import tscbook as tb
from definitions.activity_features import feature_vectors

Pair = tuple[tb.Dataset, tb.Dataset]
#: The number of test windows of each.
ACTIVITIES = {
    "WALKING": 496,
    "WALKING_UPSTAIRS": 471,
    "WALKING_DOWNSTAIRS": 420,
    "SITTING": 508,
    "STANDING": 556,
    "LAYING": 545,
}


def envelope(X: np.ndarray) -> np.ndarray:
    """How strong the shaking is, in 32 steps, whatever the record's overall size."""
    return tb.paa(np.abs(tb.znormalize(X)), 32)


def shortened(names: list[str], most: int = 64) -> dict[str, Callable[[], Pair]]:
    """Sets of the archive, each averaged down to so many points if it has more."""

    def load(name: str) -> Pair:
        train, test = (
            tb.Dataset(tb.paa(X, min(most, np.shape(X)[-1])), y)
            for X, y in (tb.load_dataset(name, split) for split in ("train", "test"))
        )
        return train, test

    return {name: partial(load, name) for name in names}


def mine(n_test: int = 20_000) -> Pair:
    """Simulated records, short enough to become images with no averaging."""
    train = tb.simulate_microseismic(480, 128, random_state=0)
    return train, tb.simulate_microseismic(n_test, 128, random_state=1)


def onsets() -> Pair:
    """128 points of each EventNoise window. In an event they hold the P wave."""
    train, test = (tb.load_dataset("EventNoise", split) for split in ("train", "test"))
    return (
        tb.Dataset(np.asarray(train.X)[..., 64:192], train.y),
        tb.Dataset(np.asarray(test.X)[..., 64:192], test.y),
    )


def all_activities() -> Pair:
    """The official split by subject, from the file that `activity` describes."""
    data = np.load(os.environ["HAPT_WINDOWS"])
    train, test = (
        tb.Dataset(
            data[f"X_{split}"],
            data["class_names"][data[f"y_{split}"] - 1],
            groups=data[f"subject_{split}"],
        )
        for split in ("train", "test")
    )
    return train, test


def activity_vectors() -> Pair:
    """Each window's features as one series, every feature on [-1, 1] in training.

    Every second test window is left out, so that no two overlap.
    """
    train, test = all_activities()
    known, new = (feature_vectors(np.asarray(each.X)) for each in (train, test))
    scale = MinMaxScaler((-1, 1), clip=True).fit(known).transform
    # Rounded, so that another processor's last digits do not make it other data.
    known, new = (scale(each).round(4)[:, np.newaxis] for each in (known, new))
    return tb.Dataset(known, train.y), tb.Dataset(new[::2], np.asarray(test.y)[::2])


def activity(name: str) -> Callable[[], Pair]:
    """All the training windows, and the test windows of one activity.

    $HAPT_WINDOWS names the file that make_activity_windows.py writes, with X_train,
    y_train (numbered from 1), X_test, y_test and class_names.
    """

    def load() -> Pair:
        data = np.load(os.environ["HAPT_WINDOWS"])
        y, truth = (data["class_names"][data[key] - 1] for key in ("y_train", "y_test"))
        chosen = truth == name
        test = tb.Dataset(data["X_test"][chosen], truth[chosen])
        return tb.Dataset(data["X_train"], y), test

    return load
