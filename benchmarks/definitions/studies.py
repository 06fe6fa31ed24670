"""Smaller studies of the networks under their plain recipes, and of the bank."""

from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tscbook as tb
from definitions import sources
from definitions.league import PLAIN, Call, call
from tscbook.features.bank import FAMILIES
from tscbook.records import suite

SINGLE_IMAGES = {
    "Gram image alone": tb.FIRCapsNetClassifier(PLAIN, fields=["sum"]),
    "recurrence plot alone": tb.FIRCapsNetClassifier(PLAIN, fields=["recurrence"]),
    "Markov field alone": tb.FIRCapsNetClassifier(PLAIN, fields=["markov"]),
}
#: The capsules' learning rate is high for a plain network, so it gets T-CNN's too.
FUSION_CNNS = {
    "Fusion-CNN": tb.FIRCapsNetClassifier(PLAIN, architecture="cnn"),
    "Fusion-CNN, lower rate": tb.FIRCapsNetClassifier(
        PLAIN, architecture="cnn", learning_rate=2e-3
    ),
}


def tcnn_variants() -> list[Call]:
    methods = {
        "no warping": tb.TCNNClassifier(PLAIN, warp=0.0),
        "own scale": tb.TCNNClassifier(PLAIN, scaling="series"),
        "paper recipe": tb.TCNNClassifier("paper", conv="direct"),
    }
    return [call(methods, suite("small"), 1)]


def event_noise() -> list[Call]:
    """Real earthquake windows. Their amplitude alone would give the class away."""
    envelope = FunctionTransformer(sources.envelope)
    methods = {
        "1-NN, waveform": tb.NearestNeighborClassifier(normalize=True),
        "T-CNN, waveform": tb.TCNNClassifier(PLAIN, normalize=True),
        "1-NN, envelope": make_pipeline(envelope, tb.NearestNeighborClassifier()),
        "T-CNN, envelope": make_pipeline(envelope, tb.TCNNClassifier(PLAIN)),
    }
    return [call(methods, ["EventNoise"], 0)]


LONGER: dict[str, Any] = {"epochs": 80, "batch_size": 64}


def large() -> list[Call]:
    """Three of AMWDNet's own sets, with one longer budget for every network."""
    methods = {
        "AMWDNet": tb.AMWDNetClassifier(PLAIN, **LONGER),
        "FCN": tb.FCNClassifier(PLAIN, **LONGER),
        "ResNet": tb.ResNetClassifier(PLAIN, **LONGER),
    }
    return [call(methods, suite("large"), 0)]


def activities() -> list[Call]:
    """One training set, and each activity's test windows as a data set of their own."""
    datasets = {name: sources.activity(name) for name in sources.ACTIVITIES}
    others = SINGLE_IMAGES | FUSION_CNNS
    others |= {"1-NN Euclidean": tb.NearestNeighborClassifier()}
    return [
        call({"FIR-Capsnet": tb.FIRCapsNetClassifier(PLAIN)}, datasets, 0),
        call(others, datasets, 0),
    ]


def paper_recipes() -> list[Call]:
    """T-CNN's is in `tcnn_variants`. Four held-out cases could not choose a width."""
    methods = {
        "BiGRU-FCN": tb.BiGRUFCNClassifier("paper", width=32),
        "AMWDNet": tb.AMWDNetClassifier("paper"),
        "FIR-Capsnet": tb.FIRCapsNetClassifier("paper"),
    }
    return [call(methods, suite("tiny"), 1)]


def bank_families() -> list[Call]:
    """Each family alone, and the bank without it."""
    methods = {}
    for name in FAMILIES:
        others = [other for other in FAMILIES if other != name]
        methods[f"only {name}"] = tb.FeatureBankClassifier([name])
        methods[f"without {name}"] = tb.FeatureBankClassifier(others)
    return [call(methods, suite("develop"), 0)]


EXPERIMENTS = [
    bank_families,
    tcnn_variants,
    event_noise,
    large,
    activities,
    paper_recipes,
]
