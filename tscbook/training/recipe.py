"""The settings of a training run."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from tscbook.base.registry import Registered
from tscbook.series import check_choice, check_count, check_flags, check_number


@dataclass(frozen=True, kw_only=True)
class Recipe(Registered):
    """How a network is trained. Each model adds the settings of its own parts.

    Parameters
    ----------
    epochs : int
        The number of passes over the training set. A recipe's number is raised until it
        gives `min_steps` steps, but a number passed to the classifier is used exactly.
    min_steps : int
        A small training set gets more epochs, until they add up to this many steps.
    batch_size : int
        The cases in each step of training, at least 4.
    sampling : {"shuffle", "tempered", "pairs"}
        How batches are drawn. "shuffle" takes each case once an epoch. "tempered" draws
        classes in proportion to the square root of their size, so that a rare one is
        seen. "pairs" takes two cases from each class in turn.
    optimizer : {"adamw", "sgd"}
        AdamW, which is Adam if there is no weight decay, or stochastic gradient
        descent.
    learning_rate : float
        The size of the optimiser's steps. Under a schedule that changes it, its peak.
    weight_decay : float
        How strongly each step shrinks the weights towards zero.
    schedule : {"one-cycle", "constant", "plateau"}
        How the learning rate changes. "one-cycle" rises and then falls. "plateau"
        lowers the rate by a factor of 1.26 after 100 epochs with no lower loss, down
        to a tenth, and keeps the epoch of lowest loss.
    warp : float
        Training series are bent in time at random, by up to this share of their length.
    validation_fraction : float
        The share of cases to hold out, so as to keep the epoch of lowest loss on them.
        At 0 every case trains, and only the training loss is watched.
    adapt : bool
        Whether a quick classifier on the training set chooses the scale, the added
        channels, the size and the warp, so that none of them loses the class.
    fast : bool
        Whether a long fit on a CPU may round differently, to save time.
    """

    schedules: ClassVar[tuple[str, ...]] = ("one-cycle", "constant", "plateau")

    epochs: int
    min_steps: int = 0
    batch_size: int
    sampling: str
    optimizer: str
    learning_rate: float
    weight_decay: float = 0.0
    schedule: str
    warp: float = 0.0
    validation_fraction: float = 0.0
    adapt: bool = False
    fast: bool = False

    def __post_init__(self) -> None:
        check_count("epochs", self.epochs)
        check_count("min_steps", self.min_steps, minimum=0)
        check_count("batch_size", self.batch_size, minimum=4)
        check_choice("sampling", self.sampling, ("shuffle", "tempered", "pairs"))
        check_choice("optimizer", self.optimizer, ("adamw", "sgd"))
        check_choice("schedule", self.schedule, self.schedules)
        self._check_range("learning_rate")
        if self.learning_rate == 0:
            raise ValueError("learning_rate must be above 0, or nothing is learned.")
        check_flags(self, "adapt", "fast")
        self._check_range("weight_decay")
        self._check_range("warp", 0.5)
        self._check_range("validation_fraction", 0.5)

    def steps_per_epoch(self, n_cases: int) -> int:
        """The number of batches that add up to the training set."""
        return math.ceil(n_cases / self.batch_size)

    def total_epochs(self, n_cases: int) -> int:
        """The number of epochs that a training set of this size gets."""
        needed = math.ceil(self.min_steps / self.steps_per_epoch(n_cases))
        return max(self.epochs, needed)

    def rate_share(self, step: int, n_cases: int) -> float:
        """The share of `learning_rate` under a schedule that a subclass adds."""
        raise NotImplementedError(f"The schedule {self.schedule!r} needs a rate_share.")

    def stops(self, epochs_since_best: int) -> bool:
        """Whether to end early. Only a subclass with a patience does."""
        return False

    def adam_options(self) -> dict[str, Any]:
        """Adam's constants, where a subclass departs from torch's."""
        return {}

    def _check_range(self, name: str, most: float = math.inf) -> None:
        check_number(name, getattr(self, name), most)
