"""The comparisons of Zhang and Liu (2019)."""

from functools import partial

import tscbook as tb
from definitions import sources
from definitions.league import Call, call
from definitions.trial.arms import bare
from tscbook.records import suite

network = partial(bare, tb.BiGRUFCNClassifier, 600)


def bigru_fcn_ablation() -> list[Call]:
    arms = {
        "BiGRU-FCN": network(),
        "FCN": bare(tb.FCNClassifier, 600),
        "GRU-FCN": network(bidirectional=False),
        "BiLSTM-FCN": network(cell="lstm"),
        "LSTM-FCN": network(cell="lstm", bidirectional=False, shuffle=True),
    }
    return [call(arms, sources.shortened(suite("ablation")), 0)]


def bigru_fcn_search() -> list[Call]:
    """The paper's six widths, of which one is chosen on a fifth of the training set."""
    arms = {"searched width": network(width=(4, 8, 16, 32, 64, 128))}
    return [call(arms, sources.shortened(suite("ablation")), 0)]


EXPERIMENTS = [bigru_fcn_ablation, bigru_fcn_search]
