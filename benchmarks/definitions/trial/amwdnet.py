"""The comparisons of Liang et al. (2022)."""

from functools import partial
from typing import Any

import tscbook as tb
from definitions import sources
from definitions.league import Call, call
from definitions.rivals import LongMemoryGRU, LongMemoryLSTM
from definitions.trial.arms import bare
from tscbook.records import suite

#: The paper's own decomposition. Our other sizes are a point of its search space.
network = partial(
    bare, tb.AMWDNetClassifier, form="dense", halving="average", standardize_bands=False
)
#: The budget of every arm on the large sets, and on the others. With warping, which the
#: paper does not use, AMWDNet fails to learn the training cases of Phalanges.
LARGE: dict[str, Any] = {"steps": 1000, "epochs": 10, "batch_size": 32, "warp": 0.0}
SMALL: dict[str, Any] = {"steps": 600}
#: Those of the ablation's sets that have 250 to 500 points.
LONG = [
    "ArrowHead",
    "CricketX",
    "DiatomSizeReduction",
    "Fish",
    "OSULeaf",
    "Symbols",
    "ToeSegmentation1",
]


def parts(**budget: Any) -> dict[str, Any]:
    return {
        "AMWDNet": network(**budget),
        "no decomposition": network(decompose=False, **budget),
        "no attention": network(attention=False, **budget),
        "no ResNet": network(resnet=False, **budget),
    }


def recurrent(**budget: Any) -> dict[str, Any]:
    return {
        "LSTM": bare(LongMemoryLSTM, **budget),
        "GRU": bare(LongMemoryGRU, **budget),
    }


def amwdnet_large() -> list[Call]:
    """Three of the paper's eight sets. Its own filters are dense and anchored."""
    filters = {
        "frozen": network(learn_filters=False, **LARGE),
        "dense, free": network(alpha=0.0, beta=0.0, **LARGE),
        "shared, anchored": network(form="shared", **LARGE),
        "shared, free": network(form="shared", alpha=0.0, beta=0.0, **LARGE),
    }
    return [call(parts(**LARGE) | filters, suite("large"), 0, 1, 2)]


def amwdnet_large_rivals() -> list[Call]:
    arms = {
        "mWDN": bare(tb.MWDNClassifier, **LARGE),
        "FCN": bare(tb.FCNClassifier, **LARGE),
        "ResNet": bare(tb.ResNetClassifier, **LARGE),
        "MLP": bare(tb.MLPClassifier, **LARGE),
    }
    return [call(arms | recurrent(**LARGE), suite("large"), 0, 1, 2)]


def amwdnet_own_recipe() -> list[Call]:
    """The paper's training, until it stops early. Crop would take an hour or more."""
    arms = {"paper recipe": tb.AMWDNetClassifier("paper")}
    return [call(arms, ["MelbournePedestrian", "PhalangesOutlinesCorrect"], 0)]


def amwdnet_ablation() -> list[Call]:
    return [call(parts(**SMALL), sources.shortened(suite("ablation")), 0)]


def amwdnet_long() -> list[Call]:
    """Long series, with every point kept."""
    arms = {name: parts(**SMALL)[name] for name in ("AMWDNet", "no decomposition")}
    return [call(arms | recurrent(**SMALL), LONG, 0)]


EXPERIMENTS = [
    amwdnet_large,
    amwdnet_large_rivals,
    amwdnet_own_recipe,
    amwdnet_ablation,
    amwdnet_long,
]
