"""One further round, for the open claims that a few more seeds might settle.

It was fixed after the first round and before any of its own runs. There is no third:
to add seeds until a claim is settled would make its interval too narrow.
"""

from collections.abc import Callable, Iterable

from definitions.league import Call
from definitions.trial import amwdnet, bigru_fcn, fir_capsnet, tcnn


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
    call = again(amwdnet.amwdnet_large, ["AMWDNet", "no decomposition"], range(3, 12))
    return [call | {"datasets": ["MelbournePedestrian"]}]


def fir_capsnet_more_seeds() -> list[Call]:
    arms = ["FIR-Capsnet", "no Caps-LSTM", "depth 2", "FIMR-Capsnet"]
    return [again(fir_capsnet.fir_capsnet_ablation, arms, [1])]


EXPERIMENTS = [
    tcnn_more_seeds,
    bigru_fcn_more_seeds,
    amwdnet_more_seeds,
    fir_capsnet_more_seeds,
]
