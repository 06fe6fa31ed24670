"""T-CNN: a small convolutional network on Gram images, with a triplet loss.

Wang J., Li S., Ji W., Jiang T. and Song B., Journal of Zhejiang University
(Engineering Science) 57(2), 267-276, 2023. doi:10.3785/j.issn.1008-973X.2023.02.007
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from tscbook.methods.triplet import triplet_loss
from tscbook.models.toeplitz_layer import ToeplitzConv2d
from tscbook.series import FloatArray, check_choice, check_flags
from tscbook.training.image_classifier import ImageClassifier, ImageRecipe
from tscbook.training.loop import Network
from tscbook.transforms.denoise import denoise


def squared_error(logits: Tensor, targets: Tensor) -> Tensor:
    """Half the squared distance from the probabilities to the one-hot truth."""
    truth = functional.one_hot(targets, logits.shape[1])
    return (logits.softmax(dim=1) - truth).square().sum(dim=1).mean() / 2


CONVOLUTIONS = {"direct": nn.Conv2d, "toeplitz": ToeplitzConv2d}
ERRORS: dict[str, Callable[..., Tensor]] = {
    "squared": squared_error,
    "cross-entropy": functional.cross_entropy,
}


@dataclass(frozen=True, kw_only=True)
class TCNNRecipe(ImageRecipe):
    """An `ImageRecipe`, with the settings of T-CNN.

    Parameters
    ----------
    filters : (int, int)
        The filters in the first and the second convolution.
    width : int
        The units of the dense layer, which is the size of the embedding.
    error : {"cross-entropy", "squared"}
        How the error of the answers is measured. The paper's is the squared error.
    denoise, conv, triplet, alpha, beta, margin
        As for `TCNNClassifier`.
    """

    denoise: bool
    conv: str
    filters: tuple[int, int] = (16, 32)
    width: int = 128
    error: str
    triplet: str
    alpha: float
    beta: float
    margin: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_flags(self, "denoise")
        check_choice("conv", self.conv, CONVOLUTIONS)
        check_choice("error", self.error, ERRORS)
        check_choice("triplet", self.triplet, ("hinge", "paper", "none"))
        for name in ("alpha", "beta", "margin"):
            self._check_range(name)


def tcnn_loss(
    embeddings: Tensor, logits: Tensor, targets: Tensor, recipe: TCNNRecipe
) -> Tensor:
    """The error of the answers, plus the recipe's triplet term."""
    error = ERRORS[recipe.error](logits, targets)
    if recipe.triplet == "paper":
        points, margin = logits.softmax(dim=1), None
    elif recipe.triplet == "hinge":
        points, margin = functional.normalize(embeddings), recipe.margin
    else:
        return error
    return error + triplet_loss(points, targets, recipe.alpha, recipe.beta, margin)


class TCNN(Network):
    """Two rounds of convolution and pooling, a dense layer, and the class scores."""

    def __init__(self, depth: int, size: int, n_classes: int, recipe: TCNNRecipe):
        super().__init__()
        conv, (first, second) = CONVOLUTIONS[recipe.conv], recipe.filters
        side = ((size + 4) // 3 + 2) // 2
        self.features = nn.Sequential(  # from (depth, size, size)
            conv(depth, first, 5, padding=4),  # (first, size + 4, size + 4)
            nn.MaxPool2d(3),
            nn.ReLU(),  # after pooling: the same result from a ninth of the numbers
            conv(first, second, 3, padding=2),
            nn.MaxPool2d(2),  # (second, side, side)
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(second * side**2, recipe.width),
            nn.ReLU(),
        )
        self.head = nn.Linear(recipe.width, n_classes)
        self.recipe = recipe

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        embeddings = self.features(inputs)
        return tcnn_loss(embeddings, self.head(embeddings), targets, self.recipe)


PLAIN = TCNNRecipe(
    denoise=False,
    size="auto",
    scaling="train",
    standardize=True,
    conv="direct",
    error="cross-entropy",
    triplet="hinge",
    alpha=1.0,
    beta=1.0,
    epochs=20,
    min_steps=600,
    batch_size=16,
    sampling="pairs",
    optimizer="adamw",
    learning_rate=2e-3,
    weight_decay=0.01,
    schedule="one-cycle",
    warp=0.1,
)


class TCNNClassifier(ImageClassifier[TCNNRecipe]):
    """Classify series by their Gramian angular fields, as in Wang et al. (2023).

    An option left at None takes its value from the recipe.

    Parameters
    ----------
    recipe : {"default", "plain", "paper"} or TCNNRecipe
        The settings to start from. "default" is ours, "plain" is ours with no probe to
        adapt the input, and "paper" is the published configuration as we read it. All
        are in ``recipes``.
    size, fields, interval, scaling
        As for `ImageRecipe`.
    denoise : bool
        Whether to apply `denoise` first.
    conv : {"direct", "toeplitz"}
        How the convolutions are computed. The results agree, and "direct" is faster.
    triplet : {"hinge", "paper", "none"}
        The triplet term of the loss. "hinge" is a hinge on unit-length embeddings,
        "paper" is the published term on the probabilities, and "none" leaves it out.
    alpha, beta
        As for `triplet_loss`.
    margin : float
        The margin of the hinge. Only ``triplet="hinge"`` uses it.
    epochs, batch_size, learning_rate, warp, validation_fraction
        As for `Recipe`.
    class_weight, normalize, resample, check_axes, random_state, device, verbose
        As for `NetworkClassifier`.

    Attributes
    ----------
    imager_ : SeriesImager
        What makes the images. Its ``size_`` is the size in use.

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, y = load_dataset("ItalyPowerDemand", "train")
    >>> model = TCNNClassifier(epochs=20, random_state=0).fit(X, y)
    >>> model.score(*load_dataset("ItalyPowerDemand", "test")) > 0.9
    True
    """

    recipes: ClassVar[Mapping[str, TCNNRecipe]] = {
        "default": replace(PLAIN, adapt=True, fast=True, epochs=50),
        "plain": PLAIN,
        "paper": TCNNRecipe(
            denoise=True,
            size="length",
            scaling="series",
            standardize=False,
            conv="toeplitz",
            error="squared",
            triplet="paper",
            alpha=0.1,
            beta=0.1,
            epochs=70,
            batch_size=4,  # the balanced batch nearest to the paper's three images
            sampling="pairs",
            optimizer="sgd",
            learning_rate=0.005,
            schedule="constant",
        ),
    }

    def __init__(
        self,
        recipe: str | TCNNRecipe = "default",
        *,
        size: int | str | None = None,
        fields: Sequence[str] | None = None,
        interval: tuple[float, float] | None = None,
        scaling: str | None = None,
        denoise: bool | None = None,
        conv: str | None = None,
        triplet: str | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        margin: float | None = None,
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

    def _clean(self, x: FloatArray) -> FloatArray:
        return np.asarray(denoise(x)) if self.recipe_.denoise else x

    def _layers(self, depth: int, size: int) -> TCNN:
        return TCNN(depth, size, len(self.classes_), self.recipe_)
