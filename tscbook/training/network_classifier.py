"""The base of the classifiers that train a network."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import fields, replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
import torch
from sklearn.base import TransformerMixin
from sklearn.metrics import recall_score, roc_auc_score
from torch import Tensor, nn

from tscbook.base.estimator import NotLearnedError
from tscbook.base.weights import WeightedClassifier
from tscbook.features.pieces import survives_cutting
from tscbook.features.probe import clearly_worse, in_turn, probe_doubts, probe_sample
from tscbook.series import (
    Cases,
    FloatArray,
    IntArray,
    check_choice,
    check_count,
    make_rng,
)
from tscbook.training.devices import as_tensor, find_device, seeded_training
from tscbook.training.fast_layers import fast_layers
from tscbook.training.loop import Batches, Network, PlainNetwork, train
from tscbook.training.rank_scale import (
    NARROW_RANGE,
    WIDE_RANGE,
    RankScale,
    plainly_apart,
)
from tscbook.training.recipe import Recipe
from tscbook.training.sampling import (
    CLASS_POWERS,
    epoch_batches,
    hold_out,
    redraw,
    warp_time,
)
from tscbook.training.views import Plan, Views, make_plan

RecipeT = TypeVar("RecipeT", bound=Recipe)
#: A shorter fit keeps to the usual layers, so that it rounds alike everywhere.
FAST_STEPS = 100
#: Below this skill, not even the probe can do much more than guess.
FAINT_SKILL = 0.1
#: The shares of the recipe's warp that are tried in turn.
WARP_SHARES = (1, 0.3, 0)


class NetworkClassifier(TransformerMixin, WeightedClassifier, Generic[RecipeT]):
    """The base of the classifiers that train a network, and the options they share.

    Parameters
    ----------
    class_weight : "balanced" or dict, optional
        A dict multiplies each class's odds by its number. "balanced" answers as if all
        classes were equally common. By default the odds are left as they are learned.
    normalize : bool
        Z-normalise each series, which erases level and amplitude. By default each
        channel is standardised by its mean and spread over the training set.
    resample : bool
        Stretch series of unequal length to one length, instead of padding them.
    check_axes : bool
        Whether to object to more channels than time points, which usually means
        swapped axes.
    random_state : int, Generator, RandomState or None
        The seed. One integer gives one model, on the same CPU and number of threads.
    device : str
        Where a network runs: "cpu", "cuda", "cuda:1" and so on. "auto" takes a CUDA GPU
        if there is one.
    verbose : bool
        Whether a fit that takes over two seconds shows a progress bar on a terminal
        or in a notebook.

    Attributes
    ----------
    recipe_ : Recipe
        The settings in use.
    views_ : object
        The channels that are added to the series: the departure from its ``mean``
        unless that is None, the size of each step if ``roughness`` is true, and the
        change over ``lag`` points unless that is 0.
    warp_ : float
        The warp in use.
    network_ : torch.nn.Module
        The trained network.
    history_ : DataFrame
        The loss in each epoch, and the validation loss if cases were held out.
    """

    recipes: ClassVar[Mapping[str, Any]]
    recipe: str | RecipeT
    epochs: int | None
    random_state: Any
    device: str
    verbose: bool
    warp: float | None
    reads_images: ClassVar[bool] = False
    #: What a model from a file that is older than these two has.
    views_ = Views()
    log_odds_: FloatArray | float = 0.0

    @abstractmethod
    def _sizes(self, windows: FloatArray, targets: IntArray) -> list[int]:
        """How many points the network may read, from the first choice upwards."""

    @abstractmethod
    def _fit_inputs(self, windows: FloatArray, targets: IntArray, plan: Plan) -> None:
        """Fit whatever comes between the views and the network."""

    @abstractmethod
    def _encode(self, windows: FloatArray) -> FloatArray:
        """One batch of windows, as the network wants it."""

    @abstractmethod
    def _layers(self, channels: int, length: int) -> Network | tuple[nn.Module, int]:
        """The untrained network for encoded inputs; an image's length is its side.

        Or layers and the number of features that they give, to get a linear head.
        """

    def _augment(self, windows: FloatArray, rng: np.random.Generator) -> FloatArray:
        """One training batch, changed at random in ways that keep its classes."""
        return warp_time(windows, self.warp_, rng) if self.warp_ else windows

    def embed(self, X: Any) -> FloatArray:
        """Return the features that the last layer reads, as ``(case, feature)``."""
        return self._embed(X, batch_size=None)

    def _embed(self, X: Any, batch_size: int | None) -> FloatArray:
        def features(windows: FloatArray) -> FloatArray:
            return self._evaluate(self.network_.features, windows, batch_size).numpy()

        return self._average_windows(self._check_new_cases(X), features)

    def transform(self, X: Any) -> FloatArray:
        """Return `embed` of the cases, so that the network can feed a pipeline.

        Each is computed alone, so that not even its rounding depends on the others.
        """
        return self._embed(X, batch_size=1)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of `transform`.

        Parameters
        ----------
        input_features
            Ignored. It is there for scikit-learn's pipelines.
        """
        width = self.embed([np.zeros((self.n_channels_, self.length_))]).shape[1]
        return np.array(
            [f"{type(self).__name__.lower()}{i}" for i in range(width)], "O"
        )

    def resolve_recipe(self) -> RecipeT:
        """Return the recipe, overridden by each option that is not None."""
        recipe = self.recipe
        if not isinstance(recipe, type(self.recipes["default"])):
            check_choice("recipe", recipe, self.recipes)
            recipe = self.recipes[str(recipe)]
        options = {f.name: getattr(self, f.name, None) for f in fields(recipe)}
        given = {name: value for name, value in options.items() if value is not None}
        if self.epochs is not None:
            given["min_steps"] = 0  # a number that the user gives is exact
        return replace(recipe, **given)

    def _fit(
        self, cases: Cases, targets: IntArray, groups: Any, sample_weight: Any = None
    ) -> None:
        self.recipe_ = self.resolve_recipe()
        if np.isscalar(self.random_state):
            check_count("random_state", self.random_state, minimum=0)
        weights = self._weights(targets, sample_weight)
        test = survives_cutting if self.recipe_.adapt else None
        pieces, used, _ = self._pieces(cases, targets, weights, test)
        labels = targets[used]
        windows, targets, owners = self._training_windows(pieces, labels, used)
        self.longest_ = max(cases[index].shape[-1] for index in used)
        if self.recipe_.adapt and not self.normalize:
            ranked = RankScale(pieces, labels, self.scale_)
            windows = self._best_scaled(ranked, pieces, windows, targets)
        groups = owners if groups is None else np.asarray(groups)[owners]
        counts, weights = np.bincount(targets), weights[owners]
        self.log_odds_ = np.log(np.bincount(targets, weights) / counts)
        drawn = CLASS_POWERS[self.recipe_.sampling]
        if self.class_weight == "balanced":  # the sampling has done some of that
            self.log_odds_ += (1 - drawn) * np.log(counts)
        elif self.recipe_.adapt:  # lean to rare classes no more than "tempered" does
            self.log_odds_ += max(0.5 - drawn, 0) * np.log(counts)
        self._train(windows, targets, groups, weights)

    def _best_scaled(
        self, ranked: RankScale, cases: Cases, windows: FloatArray, targets: IntArray
    ) -> FloatArray:
        """Change to ranks if they do better, or as well and the range is wide."""
        if ranked.range < NARROW_RANGE or plainly_apart(windows, targets):
            return windows
        usual, self.scale_ = self.scale_, ranked
        others = np.concatenate(self._windows(cases))
        some = probe_sample(windows, targets)
        before = probe_doubts(windows[some], targets[some])
        after = probe_doubts(others[some], targets[some])
        if clearly_worse(before, after) or (
            ranked.range > WIDE_RANGE and not clearly_worse(after, before)
        ):
            return others
        self.scale_ = usual
        return windows

    def _plan(self, windows: FloatArray, targets: IntArray) -> Plan:
        sizes, warp = self._sizes(windows, targets), self.recipe_.warp
        if not self.recipe_.adapt:
            return Plan(Views(), sizes[0], warp)
        shares = WARP_SHARES if self.warp is None else [1]
        warps = [warp * share for share in shares]
        return make_plan(windows, targets, sizes, warps, self.reads_images)

    def _predict(self, cases: Cases) -> FloatArray:
        return self._average_windows(cases, self._predict_windows)

    def _train(
        self, windows: FloatArray, targets: IntArray, groups: Any, weights: FloatArray
    ) -> None:
        recipe, device = self.recipe_, find_device(self.device)
        rng = make_rng(self.random_state)
        held = hold_out(targets, groups, recipe.validation_fraction, rng)
        kept, held = np.flatnonzero(~held), rng.permutation(np.flatnonzero(held))
        plan = self._plan(windows[kept], targets[kept])
        self.views_, self.warp_ = plan.views, plan.warp
        shown = self.views_.apply(windows)
        uneven = len(np.unique(np.c_[targets, weights], axis=0)) > len(self.classes_)

        def batch(x: FloatArray, y: IntArray) -> tuple[Tensor, Tensor]:
            return as_tensor(device, self._encode(x)), torch.as_tensor(y, device=device)

        def training() -> Batches:
            for index in epoch_batches(targets[kept], recipe, rng):
                if uneven:
                    index = redraw(index, targets[kept], weights[kept], rng)
                yield batch(
                    self._augment(shown[kept[index]], rng), targets[kept[index]]
                )

        def validation() -> Batches:
            for index in np.array_split(held, recipe.steps_per_epoch(len(held))):
                yield batch(shown[index], targets[index])

        steps = recipe.total_epochs(len(kept)) * recipe.steps_per_epoch(len(kept))
        fast = recipe.fast and device.type == "cpu" and steps >= FAST_STEPS
        with seeded_training(int(rng.integers(2**63)), device):
            self._fit_inputs(shown[kept], targets[kept], plan)
            network = self._untrained(device)
            monitor = validation if len(held) else None
            with fast_layers(network) if fast else nullcontext():
                rows = train(
                    network, recipe, len(kept), training, monitor, self.verbose
                )
        self.network_, self.device_ = network.eval(), device
        self.history_ = pd.DataFrame(
            rows, index=pd.RangeIndex(1, len(rows) + 1, name="epoch")
        )
        if self.recipe == "default" and self.epochs is None:
            self._refuse_ignorance(windows[kept], targets[kept], plan.whole_skill)

    def _refuse_ignorance(
        self, windows: FloatArray, targets: IntArray, possible: float
    ) -> None:
        """Refuse a network near chance, or far behind the probe, on its own cases."""
        some, chance = in_turn(targets, 200), 1 / len(self.classes_)
        lean = CLASS_POWERS[self.recipe_.sampling] * np.log(np.bincount(targets))
        logits = self._evaluate(self.network_, windows[some]) - torch.tensor(lean)
        p, truth = logits.softmax(dim=1).numpy(), targets[some]
        right = recall_score(truth, p.argmax(axis=1), average="macro")
        if possible > FAINT_SKILL:
            learned = (right - chance) / (1 - chance) >= possible / 2
        else:  # with so faint a class, it is enough to rank the cases the right way
            learned = (
                roc_auc_score(np.eye(p.shape[1])[truth], p) > 0.5 + FAINT_SKILL / 2
            )
        if not learned:
            raise NotLearnedError(
                f"{type(self).__name__} has not learned its own training set: it gets "
                f"{right:.0%} of the average class right, where guessing gets "
                f"{chance:.0%}. Check the labels, or try FeatureBankClassifier. To "
                "train for longer, or to keep such a fit, give epochs."
            )

    def _untrained(self, device: torch.device) -> Network:
        example = self._tensor(np.zeros((1, self.n_channels_, self.length_)), device)
        network: Any = self._layers(*example.shape[1:3])
        if isinstance(network, tuple):
            head = nn.Linear(network[1], len(self.classes_))
            smoothing = getattr(self.recipe_, "label_smoothing", 0.0)
            network = PlainNetwork(network[0], head, smoothing)
        if example.ndim == 4:  # pooling is several times faster with channels last
            network.to(memory_format=torch.channels_last)
        return network.to(device, torch.float32)

    def _restore_network(self, weights: Mapping[str, np.ndarray]) -> None:
        """Rebuild the network of a model whose other fitted state is in place."""
        self.device_ = find_device(self.device)
        with torch.random.fork_rng([]), torch.inference_mode(False):
            network = self._untrained(self.device_)
            network.load_state_dict({k: torch.tensor(w) for k, w in weights.items()})
        self.network_ = network.eval()

    def _predict_windows(self, windows: FloatArray) -> FloatArray:
        logits = self._evaluate(self.network_, windows) + torch.tensor(self.log_odds_)
        return logits.softmax(dim=1).numpy()

    @torch.no_grad()
    def _evaluate(
        self,
        function: Callable[[Tensor], Tensor],
        windows: FloatArray,
        batch_size: int | None = None,
    ) -> Tensor:
        device, size = self.device_, batch_size or self.recipe_.batch_size
        batches = (windows[i : i + size] for i in range(0, len(windows), size))
        outputs = [function(self._tensor(batch, device)) for batch in batches]
        return torch.cat(outputs).cpu().double()

    def _tensor(self, windows: FloatArray, device: torch.device) -> Tensor:
        return as_tensor(device, self._encode(self.views_.apply(windows)))
