"""FIR-Capsnet: three images of a series, read by capsules with a memory.

陈容均, 严宣辉, 杨超城 (Chen, Yan and Yang), 面向时间序列的混合图像化循环胶囊分类网络,
计算机应用 (Journal of Computer Applications), 2023, no. 3.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from tscbook.methods.capsules import (
    CapsLSTM,
    PrimaryCapsules,
    RoutingCapsules,
    margin_loss,
)
from tscbook.methods.segments import pixel_weights, segment_importance
from tscbook.series import FloatArray, IntArray, check_choice, check_count, check_flags
from tscbook.training.image_classifier import MAX_SIZE, ImageClassifier, ImageRecipe
from tscbook.training.loop import Network
from tscbook.training.views import Plan
from tscbook.transforms.paa import resize

#: The least image that two unpadded convolutions can read.
MIN_SIZE = 13
FUSED = ("sum", "recurrence", "markov")
MAX_ROUTING_WEIGHTS = 10**8


@dataclass(frozen=True, kw_only=True)
class FIRCapsNetRecipe(ImageRecipe):
    """An `ImageRecipe`, with the settings of FIR-Capsnet.

    Parameters
    ----------
    schedule : {"one-cycle", "constant", "plateau", "decay"}
        As for `Recipe`. Under "decay" the rate falls by a tenth every epoch.
    pool_above : int
        For a larger image, the first convolution's output is max-pooled to no more
        than an image of this side would give. It is at least 32.
    size, n_bins, architecture, kinds, depth, routing, iterations, importance
        As for `FIRCapsNetClassifier`.
    """

    schedules = (*ImageRecipe.schedules, "decay")

    n_bins: int | str
    architecture: str = "capsules"
    pool_above: int
    kinds: int
    depth: int = 1
    routing: str = "dynamic"
    iterations: int = 2
    importance: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("architecture", self.architecture, ("capsules", "cnn"))
        check_choice("routing", self.routing, ("dynamic", "memory"))
        check_count("kinds", self.kinds)
        check_count("pool_above", self.pool_above, minimum=32)
        check_count("depth", self.depth, minimum=0)
        check_count("iterations", self.iterations)
        check_flags(self, "importance")
        if self.size != "auto":
            check_count('size, unless it is "auto",', self.size, minimum=MIN_SIZE)

    def rate_share(self, step: int, n_cases: int) -> float:
        """The share of `learning_rate` under the decay schedule."""
        return 0.9 ** (step // self.steps_per_epoch(n_cases))


def stem(depth: int, size: int, recipe: FIRCapsNetRecipe) -> nn.Sequential:
    """From the images to the maps that the capsules are made of."""
    factor = math.ceil(size / recipe.pool_above)
    return nn.Sequential(
        nn.Conv2d(depth, 64, 5, stride=2),
        nn.ReLU(),
        # Without this, the routing weights would grow with the image's area.
        nn.MaxPool2d(factor, ceil_mode=True) if factor > 1 else nn.Identity(),
    )


def grid_side(size: int, pool_above: int) -> int:
    """The sites along one side, after the stem and a second convolution."""
    side = math.ceil(((size - 5) // 2 + 1) / math.ceil(size / pool_above))
    return (side - 5) // 2 + 1


class Lengths(nn.Module):
    """Score each class by the log odds of its capsule's length."""

    def lengths(self, features: Tensor) -> Tensor:
        return features.unflatten(1, (-1, 16)).norm(dim=-1)

    def forward(self, features: Tensor) -> Tensor:
        return self.lengths(features).logit(eps=1e-6)


class FIRCapsNet(Network):
    """Convolution, primary capsules, Caps-LSTM and routing, under the margin loss."""

    head: Lengths

    def __init__(self, depth: int, size: int, n_classes: int, recipe: FIRCapsNetRecipe):
        super().__init__()
        grid = grid_side(size, recipe.pool_above)
        self.features = nn.Sequential(  # from (depth, size, size)
            stem(depth, size, recipe),  # convolution, ReLU and any pooling
            PrimaryCapsules(64, recipe.kinds),  # (kinds, grid * grid, 8)
            *(CapsLSTM() for _ in range(recipe.depth)),
            RoutingCapsules(
                recipe.kinds * grid**2,
                n_classes,
                iterations=recipe.iterations,
                memory=recipe.routing == "memory",
            ),  # (class, 16)
            nn.Flatten(),
        )
        self.head = Lengths()

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return margin_loss(self.head.lengths(self.features(inputs)), targets)


def fusion_cnn(depth: int, size: int, recipe: FIRCapsNetRecipe) -> nn.Sequential:
    """The same two convolutions, then pooling and dense layers in place of capsules."""
    grid = grid_side(size, recipe.pool_above)
    return nn.Sequential(
        stem(depth, size, recipe),
        nn.Conv2d(64, 128, 5, stride=2),
        nn.ReLU(),
        nn.MaxPool2d(2, ceil_mode=True),
        nn.Flatten(),
        nn.Linear(128 * math.ceil(grid / 2) ** 2, 128),
        nn.ReLU(),
    )


PLAIN = FIRCapsNetRecipe(
    size="auto",
    fields=FUSED,
    n_bins=8,
    scaling="train",
    standardize=True,
    pool_above=32,
    kinds=16,
    epochs=4,
    min_steps=600,
    batch_size=16,
    sampling="tempered",
    optimizer="adamw",
    learning_rate=6e-3,
    weight_decay=0.05,
    schedule="one-cycle",
    warp=0.1,
)


class FIRCapsNetClassifier(ImageClassifier[FIRCapsNetRecipe]):
    """Classify series by three images and capsules, as in Chen et al. (2023).

    An option left at None takes its value from the recipe. The probabilities are in
    proportion to the odds of the class capsules' lengths.

    Parameters
    ----------
    recipe : {"default", "plain", "paper"} or FIRCapsNetRecipe
        As for `TCNNClassifier`.
    size : int or "auto"
        The side of the images, from 13 to 512. "auto" suits it to the training set.
    fields
        As for `SeriesImager`. One field gives the paper's single-image Capsnets.
    interval, scaling, n_bins
        As for `SeriesImager`.
    architecture : {"capsules", "cnn"}
        The network that reads the images. "cnn" is our reading of the paper's
        Fusion-CNN.
    kinds : int
        The primary capsules at each site.
    depth : int
        The layers of Caps-LSTM, which may be 0.
    routing : {"dynamic", "memory"}
        "dynamic" uses the latest couplings, and "memory" the mean of all so far.
        "memory", with ``depth=0``, is our reading of FIMR-Capsnet.
    iterations
        As for `RoutingCapsules`.
    importance : bool
        Whether each pixel is weighted by how well its two segments tell the classes
        apart in the training set. The paper asks for this, and the design is ours.
    epochs, batch_size, learning_rate, warp, validation_fraction
        As for `Recipe`.
    class_weight, normalize, resample, check_axes, random_state, device, verbose
        As for `NetworkClassifier`.

    Attributes
    ----------
    imager_
        As for `TCNNClassifier`.
    importance_ : ndarray of shape (channel, size)
        With `importance`, the share of each segment's variance that the class explains.

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, y = load_dataset("ItalyPowerDemand", "train")
    >>> model = FIRCapsNetClassifier(epochs=60, random_state=0).fit(X, y)
    >>> model.score(*load_dataset("ItalyPowerDemand", "test")) > 0.9
    True
    """

    recipes: ClassVar[Mapping[str, FIRCapsNetRecipe]] = {
        "default": replace(PLAIN, adapt=True, fast=True, epochs=25, learning_rate=2e-3),
        "plain": PLAIN,
        "paper": FIRCapsNetRecipe(
            size=48,
            fields=FUSED,
            n_bins="size",
            interval=(-1, 1),
            scaling="series",
            standardize=False,
            pool_above=MAX_SIZE,
            kinds=128,
            epochs=50,  # by when the rate is under a hundredth of its start
            batch_size=64,
            sampling="shuffle",
            optimizer="adamw",  # with no weight decay, this is Adam
            learning_rate=1e-3,
            schedule="decay",
        ),
    }

    def __init__(
        self,
        recipe: str | FIRCapsNetRecipe = "default",
        *,
        size: int | str | None = None,
        fields: Sequence[str] | None = None,
        interval: tuple[float, float] | None = None,
        scaling: str | None = None,
        n_bins: int | str | None = None,
        architecture: str | None = None,
        kinds: int | None = None,
        depth: int | None = None,
        routing: str | None = None,
        iterations: int | None = None,
        importance: bool | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        warp: float | None = None,
        validation_fraction: float | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        normalize: bool = False,
        resample: bool = False,
        check_axes: bool = True,
        random_state: Any = None,
        device: str = "auto",
        verbose: bool = True,
    ) -> None:
        self._store_options(locals())

    def _fit_inputs(self, windows: FloatArray, targets: IntArray, plan: Plan) -> None:
        super()._fit_inputs(windows, targets, plan)
        if self.recipe_.importance:
            self.importance_ = segment_importance(resize(windows, plan.size), targets)
            weights = pixel_weights(self.importance_).astype("f4")
            each_image = np.repeat(weights, len(self.recipe_.fields), axis=0)
            self.pixel_scale_ = self.pixel_scale_ / each_image

    def _layers(self, depth: int, size: int) -> Network | tuple[nn.Module, int]:
        recipe, n_classes = self.recipe_, len(self.classes_)
        if recipe.architecture == "cnn":
            return fusion_cnn(depth, size, recipe), 128
        sites = grid_side(size, recipe.pool_above) ** 2
        if (weights := recipe.kinds * sites * n_classes * 8 * 16) > MAX_ROUTING_WEIGHTS:
            raise ValueError(
                f"Routing would need {weights:,} weights, over the limit of "
                f"{MAX_ROUTING_WEIGHTS:,}. Lower size or kinds."
            )
        return FIRCapsNet(depth, size, n_classes, recipe)
