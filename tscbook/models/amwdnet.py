"""AMWDNet: learned wavelet bands, each read by a Transformer and a ResNet.

Liang X., Guo S. and Wan H., Computer Engineering 48(4), 81-88, 2022.
doi:10.19678/j.issn.1000-3428.0061110
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from tscbook.methods.amwd import (
    AdaptiveWaveletDecomposition,
    LevelFeatures,
    LevelHeads,
    Undecomposed,
    deep_supervision,
)
from tscbook.methods.attention import Encoder, EncoderLayer, SelfAttention
from tscbook.models.branches import resnet
from tscbook.series import FloatArray, check_count, check_flags
from tscbook.training.loop import Network
from tscbook.training.raw_classifier import (
    RAW_DEFAULT,
    RAW_PLAIN,
    RawClassifier,
    RawRecipe,
)


class Fusion(LevelHeads):
    """Add up the levels' logits, with a learned weight for each level and class."""

    def __init__(self, levels: int, n_features: int, n_classes: int) -> None:
        super().__init__(levels, n_features, n_classes)
        self.weights = nn.Parameter(torch.full((levels, n_classes), 1 / levels))

    def forward(self, features: Tensor) -> Tensor:
        return (self.weights * self.level_scores(features)).sum(dim=1)  # (case, class)


def warm_up(step: int, warmup: int) -> float:
    """The share of the peak rate at a step, counted from 1."""
    return min(step / warmup, (warmup / step) ** 0.5)


@dataclass(frozen=True, kw_only=True)
class AMWDNetRecipe(RawRecipe):
    """A `RawRecipe`, with the settings of AMWDNet.

    Parameters
    ----------
    schedule : {"one-cycle", "constant", "plateau", "warm-up"}
        As for `Recipe`. Under "warm-up" the rate climbs for `warmup` steps to
        `learning_rate`, and then falls as one over the root of the step.
    epsilon : float
        As for `AdaptiveWaveletDecomposition`.
    standardize_bands : bool
        Whether each band is batch-normalised before it is read.
    max_keys : int
        A level with more steps than this attends to that many averaged stretches, so
        that the cost grows with the length and not its square. 0 never averages.
    adam_beta2 : float
        The share of its mean of squared gradients that Adam keeps at each step.
    adam_epsilon : float
        What Adam adds to the root of that mean before it divides by it.
    levels, wavelet, form, halving, alpha, beta, learn_filters, width, heads, depth
        As for `AMWDNetClassifier`.
    dropout, filters, decompose, attention, resnet, warmup, patience
        As for `AMWDNetClassifier`.
    """

    schedules = (*RawRecipe.schedules, "warm-up")

    levels: int
    wavelet: str
    form: str
    halving: str
    epsilon: float = 1e-3
    alpha: float
    beta: float
    learn_filters: bool = True
    standardize_bands: bool
    width: int
    heads: int
    depth: int
    max_keys: int = 0
    dropout: float
    filters: int
    decompose: bool = True
    attention: bool = True
    resnet: bool = True
    warmup: int = 1000
    patience: int = 0
    adam_beta2: float = 0.999
    adam_epsilon: float = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("levels", "width", "heads", "depth", "filters", "warmup"):
            check_count(name, getattr(self, name))
        for name in ("patience", "max_keys"):
            check_count(name, getattr(self, name), minimum=0)
        check_flags(self, "decompose", "attention", "resnet")
        check_flags(self, "learn_filters", "standardize_bands")
        self._check_range("alpha")
        self._check_range("beta")
        self._check_range("dropout", 0.95)
        if self.width % self.heads:
            raise ValueError(
                f"The heads share the width equally, but {self.heads} heads do not "
                f"divide a width of {self.width}. Change heads or width."
            )

    def rate_share(self, step: int, n_cases: int) -> float:
        """The share of `learning_rate` under the warm-up schedule."""
        return warm_up(step + 1, self.warmup)

    def stops(self, epochs_since_best: int) -> bool:
        """Whether the patience has run out."""
        return 0 < self.patience <= epochs_since_best

    def adam_options(self) -> dict[str, Any]:
        """The paper sets two of Adam's constants."""
        return {"betas": (0.9, self.adam_beta2), "eps": self.adam_epsilon}


def level_reader(channels: int, recipe: AMWDNetRecipe) -> tuple[nn.Module, int]:
    """The layers from one level's bands to its features, and how many those are."""
    layers = nn.Sequential()
    if recipe.standardize_bands:
        layers.append(nn.BatchNorm1d(channels))
    if recipe.attention:  # to (case, width, time)
        width, sizes = recipe.width, (recipe.width, recipe.heads, recipe.max_keys)
        stack = [
            EncoderLayer(width, SelfAttention(*sizes), recipe.dropout)
            for _ in range(recipe.depth)
        ]
        layers.append(Encoder(channels, width, stack))
        channels = width
    if recipe.resnet:  # to (case, 2 * filters, time)
        layers.append(resnet(channels, recipe.filters))
        channels = 2 * recipe.filters
    return layers.extend([nn.AdaptiveAvgPool1d(1), nn.Flatten()]), channels


class AMWDNet(Network):
    """The levels' features, their fusion, and the loss of the paper's equation (18)."""

    features: LevelFeatures
    head: Fusion

    def __init__(self, features: LevelFeatures, head: Fusion, recipe: AMWDNetRecipe):
        super().__init__()
        self.features, self.head, self.recipe = features, head, recipe

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        features, smoothing = self.features(inputs), self.recipe.label_smoothing
        fused = self.head(features)
        return (
            deep_supervision(self.head.level_scores(features), targets, smoothing)
            + functional.cross_entropy(fused, targets, label_smoothing=smoothing)
            + self.features.decomposition.anchor_loss(
                self.recipe.alpha, self.recipe.beta
            )
        )


PLAIN = AMWDNetRecipe(
    **vars(RAW_PLAIN),
    levels=2,
    wavelet="db2",
    form="shared",
    halving="decimate",
    alpha=0.1,
    beta=0.1,
    standardize_bands=True,
    width=16,
    heads=2,
    depth=1,
    max_keys=256,
    dropout=0.0,
    filters=32,
)


class AMWDNetClassifier(RawClassifier[AMWDNetRecipe]):
    """Classify series by their learned wavelet bands, as in Liang et al. (2022).

    An option left at None takes its value from the recipe. ``search_space`` holds the
    paper's choices, for scikit-learn's ``RandomizedSearchCV``. It leaves out six heads,
    which divide none of the paper's widths.

    Parameters
    ----------
    recipe : {"default", "plain", "paper"} or AMWDNetRecipe
        As for `TCNNClassifier`. "paper" holds out a fifth of the cases, and unless
        `learning_rate` is given, peaks at the rate ``(width * warmup) ** -0.5``.
    levels, wavelet, form, halving
        As for `AdaptiveWaveletDecomposition`.
    alpha : float
        How firmly the low-pass filters are anchored to the wavelet. 0 sets them free.
    beta : float
        How firmly the high-pass filters are anchored to the wavelet. 0 sets them free.
    learn_filters : bool
        False freezes the decomposition.
    width : int
        The Transformer's features at each time step.
    heads : int
        The Transformer's attention heads. Their number must divide `width`.
    depth : int
        The Transformer's layers.
    dropout : float
        The share of the Transformer's features that is dropped in training.
    filters : int
        The filters in the ResNet's first block. The other two have twice as many.
    decompose : bool
        False leaves out the wavelet decomposition, which is the paper's ablation -AMWD.
    attention : bool
        False leaves out the Transformer, which is the paper's ablation -LTPE.
    resnet : bool
        False leaves out the ResNet, which is the paper's ablation -STPE.
    warmup : int
        The steps for which the rate climbs, under the paper's schedule.
    patience : int
        Stop after this many epochs with no lower loss, which is the validation loss if
        cases are held out. 0 never stops early.
    epochs, batch_size, learning_rate, warp, validation_fraction
        As for `Recipe`.
    keep_variance : float
        As for `RawRecipe`.
    class_weight, normalize, resample, check_axes, random_state, device, verbose
        As for `NetworkClassifier`.

    Attributes
    ----------
    size_ : int
        The number of points that the network reads.

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, y = load_dataset("ItalyPowerDemand", "train")
    >>> model = AMWDNetClassifier(epochs=20, random_state=0).fit(X, y)
    >>> model.score(*load_dataset("ItalyPowerDemand", "test")) > 0.9
    True
    >>> model.level_scores(X).shape  # (case, level, class)
    (67, 2, 2)
    """

    recipes: ClassVar[Mapping[str, AMWDNetRecipe]] = {
        "default": replace(PLAIN, **vars(RAW_DEFAULT)),
        "plain": PLAIN,
        "paper": AMWDNetRecipe(  # one point of its search space
            levels=3,
            wavelet="db4",
            form="dense",
            halving="average",
            alpha=0.1,
            beta=0.1,
            standardize_bands=False,
            width=32,
            heads=4,
            depth=2,
            dropout=0.1,
            filters=64,
            epochs=10_000,
            patience=50,
            validation_fraction=0.2,
            batch_size=64,
            sampling="shuffle",
            optimizer="adamw",  # with no weight decay, this is Adam
            adam_beta2=0.98,
            adam_epsilon=1e-9,
            learning_rate=(32 * 1000) ** -0.5,
            schedule="warm-up",
        ),
    }
    search_space: ClassVar[dict[str, list[Any]]] = {
        "alpha": [0.0, 0.1, 0.2, 0.3],
        "beta": [0.0, 0.1, 0.2, 0.3],
        "levels": [1, 2, 3, 4],
        "wavelet": [f"db{order}" for order in range(1, 7)],
        "width": [8, 16, 32],
        "heads": [2, 4],
        "depth": [1, 2, 4],
    }

    def __init__(
        self,
        recipe: str | AMWDNetRecipe = "default",
        *,
        levels: int | None = None,
        wavelet: str | None = None,
        form: str | None = None,
        halving: str | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        learn_filters: bool | None = None,
        width: int | None = None,
        heads: int | None = None,
        depth: int | None = None,
        dropout: float | None = None,
        filters: int | None = None,
        decompose: bool | None = None,
        attention: bool | None = None,
        resnet: bool | None = None,
        warmup: int | None = None,
        patience: int | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        warp: float | None = None,
        validation_fraction: float | None = None,
        keep_variance: float | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        normalize: bool = False,
        resample: bool = False,
        check_axes: bool = True,
        random_state: Any = None,
        device: str = "auto",
        verbose: bool = True,
    ) -> None:
        self._store_options(locals())

    def resolve_recipe(self) -> AMWDNetRecipe:
        """Return the recipe, overridden by each option that is not None."""
        recipe = super().resolve_recipe()
        if self.recipe == "paper" and self.get_params()["learning_rate"] is None:
            return replace(recipe, learning_rate=(recipe.width * recipe.warmup) ** -0.5)
        return recipe

    def level_scores(self, X: Any) -> FloatArray:
        """Return what each level adds to each logit, as ``(case, level, class)``."""
        features = torch.tensor(self.embed(X), dtype=torch.float32, device=self.device_)
        head = cast(Fusion, self.network_.head)
        return (
            (head.weights * head.level_scores(features)).detach().cpu().double().numpy()
        )

    def _layers(self, channels: int, length: int) -> Network:
        recipe = self.recipe_
        decomposition: AdaptiveWaveletDecomposition | Undecomposed = Undecomposed()
        levels = 1
        if recipe.decompose:
            decomposition = AdaptiveWaveletDecomposition(
                length,
                recipe.levels,
                recipe.wavelet,
                form=recipe.form,
                halving=recipe.halving,
                epsilon=recipe.epsilon,
            ).requires_grad_(recipe.learn_filters)
            levels, channels = recipe.levels, 2 * channels
        readers, sizes = zip(
            *(level_reader(channels, recipe) for _ in range(levels)), strict=True
        )
        head = Fusion(levels, sizes[0], len(self.classes_))
        return AMWDNet(LevelFeatures(decomposition, list(readers)), head, recipe)
