"""BiGRU-FCN: a fully convolutional network beside a bidirectional GRU.

Zhang G. and Liu B., Journal of Frontiers of Computer Science and Technology 13(6),
916-927, 2019. doi:10.3778/j.issn.1673-9418.1812059
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import log_loss
from torch import Tensor, nn

from tscbook.models.branches import FCNBranch, RecurrentBranch
from tscbook.series import (
    FloatArray,
    IntArray,
    check_choice,
    check_count,
    check_flags,
    make_rng,
)
from tscbook.training.raw_classifier import (
    RAW_DEFAULT,
    RAW_PLAIN,
    RawClassifier,
    RawRecipe,
)
from tscbook.training.sampling import hold_out

SEARCH_FRACTION = 0.2


class SideBySide(nn.ModuleList):
    """Give every branch the same input, and join their features."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], dim=1)


class DimensionShuffle(nn.Module):
    """Swap time and channels, so that one channel becomes one step of T features."""

    def forward(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2)


@dataclass(frozen=True, kw_only=True)
class BiGRUFCNRecipe(RawRecipe):
    """A `RawRecipe`, with the settings of BiGRU-FCN.

    Parameters
    ----------
    width, cell, bidirectional, shuffle, dropout
        As for `BiGRUFCNClassifier`.
    """

    width: int | Sequence[int]
    cell: str = "gru"
    bidirectional: bool = True
    shuffle: bool = False
    dropout: float

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("cell", self.cell, ("gru", "lstm"))
        check_flags(self, "bidirectional", "shuffle")
        self._check_range("dropout", 0.95)
        for width in np.ravel(self.width).tolist() or [0]:
            check_count("width", width)


def bigru_fcn(
    channels: int, length: int, width: int, recipe: BiGRUFCNRecipe
) -> tuple[nn.Module, int]:
    """The layers from (case, channel, time) to the features, and how many those are."""
    per_step = length if recipe.shuffle else channels
    reader = RecurrentBranch(per_step, width, recipe.cell, recipe.bidirectional)
    recurrent = nn.Sequential(
        DimensionShuffle() if recipe.shuffle else nn.Identity(),
        reader,  # (case, directions * width)
        nn.Dropout(recipe.dropout),
    )
    convolutional = FCNBranch(channels)  # (case, 128)
    return SideBySide([convolutional, recurrent]), 128 + reader.n_features


class BiGRUFCNClassifier(RawClassifier[BiGRUFCNRecipe]):
    """Classify series by convolution and recurrence, as in Zhang and Liu (2019).

    An option left at None takes its value from the recipe.

    Parameters
    ----------
    recipe : {"default", "plain", "paper"} or BiGRUFCNRecipe
        As for `TCNNClassifier`. "paper" trains seven networks for 2,500 epochs each.
    width : int or list of int
        The units in each direction. Given several, it trains each on four fifths of
        the cases, takes the most accurate on the rest (by group, if there are groups;
        ties go to the lower log loss), and trains that on them all.
    cell : {"gru", "lstm"}
        The kind of recurrent cell.
    bidirectional : bool
        Whether the cell also reads the series backwards. False gives GRU-FCN.
    shuffle : bool
        Feed the cell each whole channel as one step. With ``cell="lstm"`` and
        ``bidirectional=False``, this is the LSTM-FCN of Karim et al. (2018).
    dropout : float
        The share of the recurrent features that is dropped in training.
    epochs, batch_size, learning_rate, warp, validation_fraction
        As for `Recipe`.
    keep_variance : float
        As for `RawRecipe`.
    class_weight, normalize, resample, check_axes, random_state, device, verbose
        As for `NetworkClassifier`.

    Attributes
    ----------
    width_ : int
        The width in use.
    width_scores_ : DataFrame
        The validation accuracy and log loss of each width. Empty if there was one.
    size_ : int
        The number of points that the network reads.

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, y = load_dataset("ItalyPowerDemand", "train")
    >>> model = BiGRUFCNClassifier(epochs=20, random_state=0).fit(X, y)
    >>> model.score(*load_dataset("ItalyPowerDemand", "test")) > 0.9
    True
    """

    recipes: ClassVar[Mapping[str, BiGRUFCNRecipe]] = {
        "default": BiGRUFCNRecipe(**vars(RAW_DEFAULT), width=32, dropout=0.2),
        "plain": BiGRUFCNRecipe(**vars(RAW_PLAIN), width=32, dropout=0.2),
        "paper": BiGRUFCNRecipe(
            width=(4, 8, 16, 32, 64, 128),
            dropout=0.8,
            epochs=2500,
            batch_size=32,
            sampling="shuffle",
            optimizer="adamw",  # with no weight decay, this is Adam
            learning_rate=1e-3,
            schedule="plateau",
        ),
    }

    def __init__(
        self,
        recipe: str | BiGRUFCNRecipe = "default",
        *,
        width: int | Sequence[int] | None = None,
        cell: str | None = None,
        bidirectional: bool | None = None,
        shuffle: bool | None = None,
        dropout: float | None = None,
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

    def _layers(self, channels: int, length: int) -> tuple[nn.Module, int]:
        return bigru_fcn(channels, length, self.width_, self.recipe_)

    def _train(
        self, windows: FloatArray, targets: IntArray, groups: Any, weights: FloatArray
    ) -> None:
        widths, scores = np.ravel(self.recipe_.width).tolist(), {}
        if len(widths) > 1:
            rng = make_rng(self.random_state)
            held = hold_out(targets, groups, SEARCH_FRACTION, rng)
            for width in widths:
                self.width_ = width
                super()._train(*(a[~held] for a in (windows, targets, groups, weights)))
                p, truth = self._predict_windows(windows[held]), targets[held]
                loss = log_loss(truth, p, labels=range(p.shape[1]))
                scores[width] = np.mean(p.argmax(axis=1) == truth), loss
        self.width_scores_ = pd.DataFrame.from_dict(
            scores, orient="index", columns=["accuracy", "log_loss"]
        )
        self.width_ = min(
            scores, key=lambda w: (-scores[w][0], scores[w][1]), default=widths[0]
        )
        super()._train(windows, targets, groups, weights)
