"""MiniRocket (Dempster et al. 2021), on the feature bank's windows and head."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from numpy.random import Generator

from tscbook.features.bank import FeatureBank
from tscbook.features.minirocket import PLACES, FixedFilters
from tscbook.models.bank import RidgeHeadClassifier
from tscbook.series import Cases, FloatArray, check_count


class MiniRocketBank(FeatureBank):
    """A bank of one family."""

    shares: ClassVar[dict[str, int]] = {"minirocket": 1}
    families = None
    n_kernels: int

    def __init__(
        self,
        n_kernels: int = 10_000,
        *,
        normalize: bool = False,
        resample: bool = False,
        check_axes: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store_options(locals())

    def _draw(self, x: Cases, rng: Generator) -> None:
        n_features = check_count("n_kernels", self.n_kernels, minimum=len(PLACES))
        self.fixed_ = FixedFilters.draw(x, n_features, rng)

    def _describe(self, x: Cases) -> Iterator[FloatArray]:
        yield self.fixed_.transform(x)


class MiniRocketClassifier(RidgeHeadClassifier):
    """Classify series by how often 84 fixed kernels respond above their biases.

    The features are MiniRocket's, and all count equally in the ridge regression. The
    probabilities are calibrated as those of `FeatureBankClassifier` are.

    Parameters
    ----------
    n_kernels : int
        About the number of features, at least 84.
    class_weight, normalize, resample, check_axes, n_jobs, verbose
        As for `FeatureBankClassifier`.
    random_state : int, Generator, RandomState or None
        The seed. One integer gives one set of features.

    Examples
    --------
    >>> X, y = [[0, 1] * 8, [0] * 8 + [1] * 8], ["fast", "slow"]
    >>> model = MiniRocketClassifier(n_kernels=84, random_state=0)
    >>> model.fit(X, y).predict(X).tolist()
    ['fast', 'slow']
    """

    bank, weighs_features = MiniRocketBank, False

    def __init__(
        self,
        n_kernels: int = 10_000,
        *,
        class_weight: Mapping[Any, float] | str | None = None,
        normalize: bool = False,
        resample: bool = False,
        check_axes: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = True,
    ) -> None:
        self._store_options(locals())
