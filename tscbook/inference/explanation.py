"""Which part of a series decided its class."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from scipy.special import logit

from tscbook.base.classifier import BaseClassifier
from tscbook.plots import FIELD_CMAP, INK
from tscbook.series import FloatArray, IntArray, check_cases, check_choice, check_count

MAX_PANELS = 8
#: The copies that occlusion makes of a series may hold this many values at once.
MAX_VALUES = 10**8
#: The channels that occlusion follows through time. More would cost their square.
MAX_FOLLOWED = 12


@dataclass(frozen=True, eq=False)
class Explanation:
    """What `explain` returns. ``np.asarray`` of it is the importance.

    Attributes
    ----------
    importance : ndarray of shape (channel, time)
        Positive where the series speaks for the label, and negative where against. A
        class activation map has one row, for all the channels.
    x : ndarray of shape (channel, time)
        The series that is explained.
    label
        The class that is explained.
    channels : list of str, or None
        The name of each channel.

    Examples
    --------
    >>> from tscbook import NearestNeighborClassifier
    >>> spike = np.eye(16)[5]
    >>> model = NearestNeighborClassifier().fit([0 * spike, spike], ["flat", "spike"])
    >>> explanation = explain(model, spike)
    >>> explanation.label, np.asarray(explanation).shape
    ('spike', (1, 16))
    """

    importance: FloatArray
    x: FloatArray
    label: Any
    channels: list[str] | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.importance, dtype, copy=copy)

    def plot(self) -> Figure:
        """Draw each channel over its importance, or the eight that matter most."""
        importance = np.broadcast_to(self.importance, self.x.shape)
        order = np.argsort(-np.abs(importance).sum(axis=1), kind="stable")
        shown, reach = np.sort(order[:MAX_PANELS]), np.abs(importance).max() or 1
        figure = plt.figure(figsize=(6.4, 1.5 + 0.7 * len(shown)), layout="constrained")
        axes = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        for ax, channel in zip(axes, shown, strict=True):
            ax.plot(self.x[channel], color=INK, linewidth=1)
            image = ax.imshow(
                importance[[channel]],
                extent=(-0.5, self.x.shape[-1] - 0.5, *ax.get_ylim()),
                aspect="auto",
                cmap=FIELD_CMAP,
                clim=(-reach, reach),
                alpha=0.75,
            )
            name = self.channels[channel] if self.channels else f"Channel {channel}"
            ax.set_ylabel(name if len(self.x) > 1 else "Value", parse_math=False)
        axes[0].set_title(
            f"For (orange) and against (blue): {self.label}", parse_math=False
        )
        axes[-1].set_xlabel("Time step")
        figure.align_ylabels()
        figure.colorbar(image, ax=axes, label="Importance")
        return figure


def explain(
    model: Any,
    x: Any,
    *,
    label: Any = None,
    method: str = "occlusion",
    width: int | None = None,
    fill: Any = None,
) -> Explanation:
    """Measure how much each time and channel of one series counts towards a class.

    Parameters
    ----------
    model : fitted classifier
        Any scikit-learn classifier or pipeline that takes series like `x`.
    x : array-like of shape (channel, time) or (time,)
        The one series to explain.
    label : optional
        The class to explain; by default the one that is predicted.
    method : {"occlusion", "cam"}
        "occlusion" hides stretches of each channel in turn, and sees how far the log
        odds of the class fall for each point hidden. "cam" gives the class activation
        map, which FCN, ResNet, BiGRU-FCN (of its convolutions alone), AMWDNet and mWDN
        have.
    width : int, optional
        The points to hide at once. By default the result is the mean for a sixteenth,
        an eighth, a quarter and a half of the series.
    fill : array-like, optional
        What stands in for a hidden stretch. It is broadcast against `x`. By default
        it is each channel's median, and the channel's level is then weighed apart, by
        moving it to the training set's. Only this package's classifiers know that
        level, so for another pass the training set's mean.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from tscbook import NearestNeighborClassifier
    >>> spike = np.eye(16)[5]
    >>> model = NearestNeighborClassifier().fit([0 * spike, spike], ["flat", "spike"])
    >>> explanation = explain(model, spike)
    >>> explanation.label, int(explanation.importance.argmax())
    ('spike', 5)
    """
    check_choice("method", method, ("occlusion", "cam"))
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "predict"):
        raise TypeError(f"model must be a classifier, not {type(model).__name__}.")
    if np.ndim(x) not in (1, 2):
        raise ValueError(f"x must be one (channel, time), but has shape {np.shape(x)}.")
    case = check_cases([x])[0].astype(np.float64)
    # Other libraries' classifiers want a table if they were given one.
    flat = np.ndim(x) == 1 and not isinstance(model, BaseClassifier)
    predicted = model.predict(case if flat else case[np.newaxis])[0]
    classes = model.classes_.tolist()
    check_choice("label", predicted if label is None else label, classes)
    k = classes.index(predicted if label is None else label)
    if method == "occlusion":
        importance = _occlude(model, case, k, flat, width, fill)
    elif isinstance(model, BaseClassifier) and hasattr(model, "network_"):
        from tscbook.inference.importance import activation_map  # it needs torch

        importance = activation_map(cast(Any, model), case, k)
    else:
        raise TypeError(
            'Only a single network of this package has method="cam". Use "occlusion".'
            + " Or pass one of model.members_." * hasattr(model, "members_")
        )
    return Explanation(importance, case, classes[k], getattr(model, "channels_", None))


def occlusion(
    score: Callable[[FloatArray], FloatArray],
    x: FloatArray,
    fill: FloatArray,
    width: int,
    overlap: int = 4,
) -> FloatArray:
    """How far the score falls, for each point hidden, as stretches of x are hidden."""
    n_channels, length = x.shape
    stride = max(width // overlap, 1)
    # Stretches overhang both ends, so that each point is hidden equally often.
    spans = [slice(max(s, 0), s + width) for s in range(stride - width, length, stride)]
    falls, visits, whole = np.zeros(x.shape), np.zeros(x.shape), score(x[np.newaxis])
    for channel in range(n_channels):
        hidden = np.repeat(x[np.newaxis], len(spans), axis=0)
        for copy, span in zip(hidden, spans, strict=True):
            copy[channel, span] = fill[channel, span]
        for fall, span in zip(whole - score(hidden), spans, strict=True):
            falls[channel, span] += fall / width
            visits[channel, span] += 1
    return falls / visits


def _occlude(
    model: Any, x: FloatArray, k: int, flat: bool, width: int | None, fill: Any
) -> FloatArray:
    length = x.shape[-1]
    widths = {math.ceil(length / parts) for parts in (2, 4, 8, 16)}
    if width is not None:
        widths = {min(check_count("width", width), length)}
    # With more channels the stretches overlap less, which holds their number level.
    overlap = next((n for n in (4, 2) if n * len(x) <= MAX_FOLLOWED), 1)
    if x.size * length // max(min(widths) // overlap, 1) > MAX_VALUES:
        raise ValueError(
            f"Hiding {min(widths):,} points at a time needs over {MAX_VALUES:,} values "
            "in copies of x. Pass a larger width."
        )
    usual = _usual_levels(model) if fill is None else None
    fill = np.median(x, axis=-1, keepdims=True) if fill is None else fill
    try:
        fill = np.broadcast_to(fill, x.shape)
    except ValueError:
        raise ValueError(
            f"fill has shape {np.shape(fill)}, and x {x.shape}. Pass one number, a "
            "column with one for each channel, or a whole series."
        ) from None

    def score(cases: FloatArray) -> FloatArray:
        return _class_score(model, cases[:, 0] if flat else cases, k)

    shift = 0 if usual is None else usual - x.mean(axis=-1, keepdims=True)
    importance, followed = _screen(score, x, fill + shift)

    def score_followed(parts: FloatArray) -> FloatArray:
        cases = np.repeat(x[np.newaxis], len(parts), axis=0)
        cases[:, followed] = parts
        return score(cases)

    part = x[followed], fill[followed]
    maps = [occlusion(score_followed, *part, w, overlap) for w in sorted(widths)]
    importance[followed] = np.mean(maps, axis=0)
    if usual is not None:  # a level belongs to every time alike
        falls = _falls(score, x, x + shift, list(followed[:, np.newaxis]))
        importance[followed] += falls[:, np.newaxis] / length
    return importance


def _screen(
    score: Callable[[FloatArray], FloatArray], x: FloatArray, blank: FloatArray
) -> tuple[FloatArray, IntArray]:
    """Find the channels that matter most, by hiding groups and halving the best.

    Each of the others is given an even share of its group's fall.
    """
    importance, followed = np.zeros(x.shape), np.arange(len(x))
    while len(followed) > MAX_FOLLOWED:
        groups = np.array_split(followed, min(2 * MAX_FOLLOWED, len(followed)))
        falls = _falls(score, x, blank, groups)
        for group, fall in zip(groups, falls, strict=True):
            importance[group] = fall / x[group].size
        best = np.argsort(-np.abs(falls), kind="stable")[:MAX_FOLLOWED]
        followed = np.concatenate([groups[i] for i in np.sort(best)])
    return importance, followed


def _falls(
    score: Callable[[FloatArray], FloatArray],
    x: FloatArray,
    other: FloatArray,
    groups: list[IntArray],
) -> FloatArray:
    """How far the score falls as each group of channels is taken from `other`."""
    cases = np.repeat(x[np.newaxis], len(groups) + 1, axis=0)
    for case, group in zip(cases[1:], groups, strict=True):
        case[group] = other[group]
    scores = score(cases)
    return scores[0] - scores[1:]


def _usual_levels(model: Any) -> FloatArray | None:
    """Each channel's mean over the training set, if the model has kept it."""
    if not isinstance(model, BaseClassifier):
        return None
    owner = getattr(model, "members_", [model])[0]
    scale = getattr(getattr(owner, "bank_", owner), "scale_", None)
    return getattr(scale, "mean", None)


def _class_score(model: Any, X: FloatArray, k: int) -> FloatArray:
    if hasattr(
        model, "predict_proba"
    ):  # odds keep moving where probability is stuck at 1
        return logit(np.clip(model.predict_proba(X)[:, k], 1e-12, 1 - 1e-12))
    if hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        return scores[:, k] if scores.ndim == 2 else (2 * k - 1) * scores
    return (model.predict(X) == model.classes_[k]).astype(float)
