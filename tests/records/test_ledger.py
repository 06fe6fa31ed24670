"""The ledger's rules, on made-up runs, and the answers that it is judged from."""

import answers
import experiments
import numpy as np
import pandas as pd
import places
import pytest
import torch
from definitions import TRIAL, rivals
from definitions.activity_features import feature_vectors
from ledger import evidence
from ledger.rows import Claim, gain, no_difference, no_gain, share, signed, slight_gain

import tscbook as tb
from tscbook.models.branches import RecurrentBranch
from tscbook.records import recorded

OWN, OURS = Claim("a", "1", "A beats B."), Claim("a", "1", "A beats B.", "data")


def made_up(leads, seed=0, recall=1.0):
    """A run of each arm on each of as many data sets as there are leads."""
    shared = {"dataset": range(len(leads)), "seed": seed, "train_fraction": 1}
    a = {"method": "A", "accuracy": 0.8 + np.array(leads) / 100, "train_recall": 1}
    b = {"method": "B", "accuracy": 0.8, "train_recall": recall}
    return pd.concat([pd.DataFrame(shared | {"n_classes": 2} | arm) for arm in (a, b)])


def verdict_on(claim, *tables, judge=gain):
    return judge(claim, "", evidence.over_sets(pd.concat(tables), "A", "B")).verdict


def test_only_the_papers_own_conditions_can_find_against_it():
    runs = made_up([-1, -2, -1, -2, -1, -2])
    assert verdict_on(OWN, runs) == "does not hold"
    assert verdict_on(OURS, runs) == "not reproduced in our variant"


@pytest.mark.parametrize(
    "tables",
    [
        [made_up([-1.4, -0.4, 0.6, -0.4, 0.1])],
        [made_up([1.1, 1.2] * 3), made_up([-5] * 6, seed=1)],
    ],
    ids=["data set", "seed"],
)
def test_no_claim_falls_on_one_seed_or_data_set(tables):
    assert verdict_on(OURS, *tables) == "not reproduced in our variant"
    assert verdict_on(OWN, *tables) == "cannot tell"


@pytest.mark.parametrize(
    ("leads", "narrow"), [([-1.4, -0.4, 0.6, -0.4, 0.1], True), ([-1, -2] * 3, False)]
)
def test_a_narrow_finding_against_a_claim_says_so(leads, narrow):
    row = gain(OURS, "", evidence.over_sets(made_up(leads), "A", "B"))
    assert ("could leave this open" in row.evidence) == narrow


def test_a_figure_shows_on_which_side_of_a_line_it_lies():
    shares = [-0.0004, 0.0099, 0.0102, 0.0123]
    assert list(map(signed, shares)) == ["−0.04", "+0.99", "+1.02", "+1.2"]


def test_a_seed_that_one_arm_lacks_is_not_used():
    extra = made_up([50, 50, 50], seed=1).query("method == 'A'")
    lead = evidence.over_sets(pd.concat([made_up([1, 2, 3]), extra]), "A", "B")
    assert lead.effect.size == pytest.approx(0.02)


def test_a_rival_that_failed_to_train_gives_no_lead():
    lead = evidence.over_sets(made_up([1, 2, 3, 30], recall=[1, 1, 0.7, 0.6]), "A", "B")
    assert (lead.effect.size, lead.count, lead.failures) == (pytest.approx(0.02), 3, 1)
    assert "failed to train" in gain(OURS, "", lead).evidence


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ([0.1, -0.1] * 3, "holds"),
        ([2, -2] * 3, "cannot tell"),
        ([-3, -4] * 3, "does not hold"),
    ],
)
def test_a_claim_of_no_difference(leads, expected):
    assert verdict_on(OWN, made_up(leads), judge=no_difference) == expected


def test_claims_of_a_slight_gain_and_of_none():
    level, loss, win = (made_up([n + 0.1, n - 0.1] * 3) for n in (0, -3, 3))
    slight = [verdict_on(OWN, runs, judge=slight_gain) for runs in (level, loss, win)]
    assert slight == ["cannot tell", "does not hold", "holds"]
    none = [verdict_on(OWN, runs, judge=no_gain) for runs in (level, loss, win)]
    assert none == ["holds", "holds", "does not hold"]


def test_the_cost_of_an_answer_by_hand():
    # The interval reaches 4 points to each side, and has 2 points of room.
    lead = evidence.Lead(
        evidence.Effect(0.02, -0.02, 0.06), 25, "data sets", seconds=60
    )
    assert "100 data sets, or 4 minutes" in gain(OURS, "", lead).cost


def test_a_share_of_all_the_papers_sets_has_no_doubt():
    wins = pd.Series([True] * 5 + [False] * 5)
    assert share(OURS, "", wins, 0.5).verdict == "cannot tell"
    assert share(OURS, "", wins, 0.5, among=10).verdict == "holds"


def test_every_claim_has_its_own_key_and_an_undecided_one_its_cost():
    ledger = recorded("ledger")
    assert ledger.key.is_unique
    assert (ledger.cost.notna() == (ledger.verdict == "cannot tell")).all()


@pytest.mark.parametrize("name", TRIAL)
def test_the_kept_answers_give_the_recorded_scores(name):
    for run in evidence.runs(name).itertuples():
        right = answers.unpack(run.right, run.cases)
        assert np.concatenate(right).mean() == pytest.approx(run.accuracy)
        recall = np.mean([each.mean() for each in right])
        assert recall == pytest.approx(run.balanced_accuracy)


def test_a_trial_keeps_its_answers_and_pairs_them(tmp_path, monkeypatch):
    X, y = np.repeat(np.arange(8.0)[:, None], 16, axis=1), np.arange(8) // 4
    methods = {
        "1-NN": tb.NearestNeighborClassifier(),
        "majority": tb.MajorityClassifier(),
        "frozen": tb.AMWDNetClassifier("plain", epochs=2, learn_filters=False),
        "free": tb.AMWDNetClassifier("plain", epochs=2, alpha=0, beta=0),
    }
    datasets = {"ramp": lambda: [(X[:7], y[:7]), (X[::-1] + 0.1, y[::-1])]}
    calls = [{"methods": methods, "datasets": datasets, "seeds": [0, 1]}]
    monkeypatch.setattr(places, "HERE", tmp_path)
    monkeypatch.setitem(experiments.EXPERIMENTS, "toy", lambda: calls)
    monkeypatch.setattr(experiments, "TRIAL", ["toy"])
    experiments.main(["toy"])
    runs = evidence.runs("toy")
    leads = [evidence.over_cases(runs, "1-NN", "majority", k) for k in ([0], [1], None)]
    assert [lead.effect.size for lead in leads] == [0, 1, 0.5]
    drift = runs.groupby("method").drift.max()
    assert drift.frozen == 0 < drift.free < 0.1


def test_each_unit_starts_with_a_memory_of_up_to_the_length():
    layers = RecurrentBranch(1, 128, "lstm", bidirectional=False)
    rivals.lengthen_memory(layers, 100)
    admit, keep, *_ = layers.cells.bias_ih_l0.sigmoid().split(128)
    assert torch.allclose(admit + keep, torch.ones(128))
    assert 2 <= (1 / admit).min() < 20 < 80 < (1 / admit).max() <= 100.01


def test_an_activitys_features_find_gravity():
    X = np.random.default_rng(0).normal(0, 0.01, (2, 6, 128))
    X[:, 2] += 1
    vectors = feature_vectors(X)
    assert vectors.shape == (2, 560)
    means = vectors[:, :60:10]  # of the body's three axes, and then of gravity's
    np.testing.assert_allclose(means, [[0, 0, 0, 0, 0, 1]] * 2, atol=0.03)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_one_data_set_gives_no_interval_and_so_no_verdict():
    with pytest.raises(ValueError, match="no interval from 1 data sets"):
        verdict_on(OURS, made_up([12]))
