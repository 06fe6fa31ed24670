"""A second round, for the open claims that a little more evidence might settle.

Each experiment was fixed after the first round, and before its own runs. No claim gets
a third: to add runs until one is settled would make its interval too narrow.
"""

from collections.abc import Callable, Iterable

from definitions.league import Call, call
from definitions.trial import amwdnet, bigru_fcn, fir_capsnet, tcnn

BANDS_OR_NOT = ["AMWDNet", "no decomposition"]
#: The other sets of `develop` with 250 to 500 points, and no recording in common.
ALSO_LONG = ["Beef", "Coffee", "FaceFour", "FiftyWords", "Lightning7", "Trace"]


def again(
    experiment: Callable[[], list[Call]], arms: list[str], seeds: Iterable[int]
) -> Call:
    (first,) = experiment()
    methods = {arm: first["methods"][arm] for arm in arms}
    return first | {"methods": methods, "seeds": list(seeds)}


def tcnn_more_seeds() -> list[Call]:
    return [again(tcnn.tcnn_epochs, ["T-CNN, 70", "T-CNN, 140"], range(5, 10))]


def bigru_fcn_more_seeds() -> list[Call]:
    return [again(bigru_fcn.bigru_fcn_ablation, ["BiGRU-FCN", "LSTM-FCN"], [1])]


def amwdnet_more_seeds() -> list[Call]:
    plan = again(amwdnet.amwdnet_large, BANDS_OR_NOT, range(3, 12))
    return [plan | {"datasets": ["MelbournePedestrian"]}]


def fir_capsnet_more_seeds() -> list[Call]:
    arms = ["FIR-Capsnet", "no Caps-LSTM", "depth 2", "FIMR-Capsnet"]
    return [
        again(fir_capsnet.fir_capsnet_ablation, arms, [1]),
        again(fir_capsnet.fir_capsnet_sizes, ["size 48"], [1]),
    ]


def amwdnet_more_sets() -> list[Call]:
    return [again(amwdnet.amwdnet_long, BANDS_OR_NOT, [0]) | {"datasets": ALSO_LONG}]


def amwdnet_more_steps() -> list[Call]:
    """With no ResNet, 1,000 steps are too few to learn the training cases."""
    arms = amwdnet.parts(**amwdnet.LARGE | {"steps": 3000})
    pair = {arm: arms[arm] for arm in ("AMWDNet", "no ResNet")}
    return [call(pair, ["PhalangesOutlinesCorrect"], 0, 1, 2)]


EXPERIMENTS = [
    tcnn_more_seeds,
    bigru_fcn_more_seeds,
    amwdnet_more_seeds,
    amwdnet_more_sets,
    amwdnet_more_steps,
    fir_capsnet_more_seeds,
]
