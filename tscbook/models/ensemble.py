"""Several classifiers, each trained alone, with their probabilities pooled."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from tscbook.base.classifier import BaseClassifier
from tscbook.base.estimator import NotLearnedError
from tscbook.base.registry import Registered
from tscbook.models.amwdnet import AMWDNetClassifier
from tscbook.models.bank import FeatureBankClassifier
from tscbook.models.bigru_fcn import BiGRUFCNClassifier
from tscbook.models.fir_capsnet import FIRCapsNetClassifier
from tscbook.models.tcnn import TCNNClassifier
from tscbook.series import (
    Cases,
    FloatArray,
    IntArray,
    check_choice,
    check_flags,
    check_number,
)

NETWORKS = (AMWDNetClassifier, BiGRUFCNClassifier, FIRCapsNetClassifier, TCNNClassifier)
HANDED_ON = ("epochs", "normalize", "resample", "random_state", "device", "verbose")


def pool(votes: FloatArray, weights: FloatArray, sharpness: float) -> FloatArray:
    """From each member's probabilities, (member, case, class), to (case, class)."""
    mean = np.average(votes, axis=0, weights=weights)
    odds = (mean / mean.max(axis=1, keepdims=True)) ** sharpness  # cannot all be 0
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True, kw_only=True)
class EnsembleRecipe(Registered):
    """The members of an ensemble, and how they vote.

    Parameters
    ----------
    members : list of this package's classifiers
        The classifiers that vote.
    weights : list of float
        As for `EnsembleClassifier`.
    sharpness : float
        As for `EnsembleClassifier`.
    """

    members: Sequence[Any]
    weights: Sequence[float]
    sharpness: float = 1.0

    def __post_init__(self) -> None:
        if not self.members or not all(
            isinstance(member, BaseClassifier) for member in self.members
        ):
            raise ValueError(
                "members must be a list of this package's classifiers, such as "
                f"[AMWDNetClassifier(), TCNNClassifier()], but got {self.members!r}."
            )
        if np.shape(self.weights) != (len(self.members),):
            raise ValueError(
                f"weights must hold a number for each of the {len(self.members)} "
                f"members, but got {self.weights!r}."
            )
        numbers = [("Each of the weights", weight) for weight in self.weights]
        for name, number in [*numbers, ("sharpness", self.sharpness)]:
            check_number(name, number)
            if number in (0, np.inf):
                raise ValueError(f"{name} must be finite and above 0, not {number}.")


class EnsembleClassifier(BaseClassifier):
    """Classify series by a weighted vote of the feature bank and AMWDNet.

    Each member is trained as it would be alone, one after another. One that cannot
    learn the training set is left out, with a warning. The options from `normalize`
    onwards are handed on to every member.

    Parameters
    ----------
    recipe : {"default", "networks", "plain", "paper"} or EnsembleRecipe
        The members and their votes. "default" gives two votes to
        `FeatureBankClassifier` and one to `AMWDNetClassifier`. "networks", "plain" and
        "paper" give an equal vote to AMWDNet, BiGRU-FCN, FIR-Capsnet and T-CNN, under
        their default, plain or published recipes.
    members : list of this package's classifiers, optional
        The classifiers that vote; by default the recipe's. If you give them, their
        weights are equal and the sharpness is 1, unless you give those too.
    weights : list of float, optional
        Each member's say in the mean of the probabilities.
    sharpness : float, optional
        The power to which the mean is raised, before it is scaled to sum to 1. It
        changes how sure the answers are, and never which class wins.
    epochs : int, optional
        An exact number of epochs for every network. By default each keeps its own.
    normalize, resample, check_axes, random_state, device, verbose
        As for `NetworkClassifier`.

    Attributes
    ----------
    members_ : list
        The fitted members, each of which can be used alone.
    weights_ : ndarray
        Their weights, which sum to 1.

    Examples
    --------
    >>> from tscbook import load_dataset
    >>> X, y = load_dataset("ItalyPowerDemand", "train")
    >>> model = EnsembleClassifier(epochs=20, random_state=0).fit(X, y)
    >>> model.score(*load_dataset("ItalyPowerDemand", "test")) > 0.9
    True
    >>> model.member_probabilities(X).shape  # (member, case, class)
    (2, 67, 2)
    """

    recipes: ClassVar[Mapping[str, EnsembleRecipe]] = {
        "default": EnsembleRecipe(
            members=[FeatureBankClassifier(), AMWDNetClassifier()],
            weights=(2, 1),
            sharpness=1.25,
        ),
        "networks": EnsembleRecipe(
            members=[kind() for kind in NETWORKS], weights=(1, 1, 1, 1), sharpness=1.5
        ),
        "plain": EnsembleRecipe(
            members=[kind("plain") for kind in NETWORKS],
            weights=(1, 1, 1, 1),
            sharpness=1.5,
        ),
        "paper": EnsembleRecipe(
            members=[kind("paper") for kind in NETWORKS], weights=(1, 1, 1, 1)
        ),
    }

    def __init__(
        self,
        recipe: str | EnsembleRecipe = "default",
        *,
        members: Sequence[Any] | None = None,
        weights: Sequence[float] | None = None,
        sharpness: float | None = None,
        epochs: int | None = None,
        normalize: bool = False,
        resample: bool = False,
        check_axes: bool = True,
        random_state: Any = None,
        device: str = "auto",
        verbose: bool = True,
    ) -> None:
        self._store_options(locals())

    @property
    def history_(self) -> pd.DataFrame:
        """The loss in each epoch, by the position of the member in `members_`."""
        logs = {i: getattr(m, "history_", None) for i, m in enumerate(self.members_)}
        if all(log is None for log in logs.values()):
            return pd.DataFrame()
        return pd.concat(logs, names=["member"])

    @property
    def device_(self) -> Any:
        """Where the networks run."""
        return next((m.device_ for m in self.members_ if hasattr(m, "device_")), "cpu")

    def resolve_recipe(self) -> EnsembleRecipe:
        """Return the recipe, overridden by each option that is not None."""
        options = self.get_params(deep=False)
        recipe, members = options["recipe"], options["members"]
        if not isinstance(recipe, EnsembleRecipe):
            check_choice("recipe", recipe, self.recipes)
            recipe = self.recipes[recipe]
        if members is not None:
            if options["recipe"] == "paper":
                raise ValueError(
                    'recipe="paper" chooses the members. With members of your own, '
                    'give each its recipe, as in TCNNClassifier("paper").'
                )
            members = members if isinstance(members, list | tuple) else [members]
            recipe = EnsembleRecipe(members=members, weights=[1] * len(members))
        given = {name: options[name] for name in ("weights", "sharpness")}
        return replace(recipe, **{k: v for k, v in given.items() if v is not None})

    def member_probabilities(self, X: Any) -> FloatArray:
        """Return each member's probabilities, as ``(member, case, class)``."""
        return self._votes(self._check_new_cases(X))

    def _votes(self, cases: Cases) -> FloatArray:
        return np.stack([member._predict(cases) for member in self.members_])

    def _predict(self, cases: Cases) -> FloatArray:
        return pool(self._votes(cases), self.weights_, self.sharpness_)

    def _fit(self, cases: Cases, targets: IntArray, groups: Any) -> None:
        self.recipe_ = self.resolve_recipe()
        fitted: list[Any] = []
        weights, reasons = [], []
        for member, weight in zip(
            self.recipe_.members, self.recipe_.weights, strict=True
        ):
            twins = sum(type(other) is type(member) for other in fitted)
            member = self._handed_options(member, twins)
            check_flags(member, "normalize", "resample")
            member._note_input(cases, self.channels_).classes_ = self.classes_
            try:
                member._fit(cases, targets, groups)
            except NotLearnedError as error:
                reasons.append(str(error))
                continue
            fitted.append(member)
            weights.append(weight)
        if not fitted:
            raise NotLearnedError(reasons[0])
        for reason in reasons:
            warnings.warn(f"The other members vote alone. {reason}", stacklevel=3)
        self.members_, self.length_ = fitted, fitted[0].length_
        self.weights_ = np.array(weights) / sum(weights)
        self.sharpness_ = self.recipe_.sharpness

    def _remember(self, cases: Cases, targets: IntArray) -> None:
        super()._remember(cases, targets)
        for member in self.members_:  # each can be used alone
            member._remember(cases, targets)

    def _handed_options(self, member: Any, twins: int) -> Any:
        """A copy of the member, with every option that was given to the ensemble."""
        options = self.get_params(deep=False)
        unset = vars(EnsembleClassifier())
        handed = {
            name: options[name]
            for name in HANDED_ON
            if options[name] != unset[name] and name in member.get_params()
        }
        if isinstance(handed.get("random_state"), Integral):
            handed["random_state"] += 1000 * twins  # or twins would be one network
        return clone(member).set_params(**handed, check_axes=False)  # already checked
