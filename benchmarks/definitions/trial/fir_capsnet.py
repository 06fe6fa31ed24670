"""The comparisons of Chen et al. (2023)."""

from functools import partial
from typing import Any

import tscbook as tb
from definitions import sources
from definitions.league import Call, call
from definitions.trial.arms import bare
from tscbook.records import suite
from tscbook.training.image_classifier import MAX_SIZE

IMAGES = {
    "Gram image alone": "sum",
    "recurrence plot alone": "recurrence",
    "Markov field alone": "markov",
}
#: With no pooling, sizes of 32, 48 and 64 have the paper's grids, of side 5, 9 and 13.
network = partial(
    bare, tb.FIRCapsNetClassifier, 400, size=32, pool_above=MAX_SIZE, learning_rate=2e-3
)


def main_arms(**changes: Any) -> dict[str, Any]:
    """The five methods of the paper's tables."""
    return {
        "FIR-Capsnet": network(**changes),
        "Fusion-CNN": network(architecture="cnn", **changes),
        **{name: network(fields=[field], **changes) for name, field in IMAGES.items()},
    }


def fir_capsnet_ablation() -> list[Call]:
    arms = main_arms() | {
        "no Caps-LSTM": network(depth=0),
        "depth 2": network(depth=2),
        "depth 3": network(depth=3),
        "FIMR-Capsnet": network(depth=0, routing="memory"),
        "4 iterations": network(iterations=4),
        "with importance": network(importance=True),
    }
    return [call(arms, suite("ablation"), 0)]


def fir_capsnet_sizes() -> list[Call]:
    """Size 32 is in the ablation."""
    arms = {f"size {size}": network(size=size) for size in (48, 64)}
    return [call(arms, suite("ablation"), 0)]


def fir_capsnet_vectors() -> list[Call]:
    """The activities as the paper has them: images of 48 rows, of feature vectors."""
    datasets = {"activity vectors": sources.activity_vectors}
    return [call(main_arms(size=48, epochs=2), datasets, 0, 1, 2)]


EXPERIMENTS = [fir_capsnet_ablation, fir_capsnet_sizes, fir_capsnet_vectors]
