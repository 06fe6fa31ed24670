"""The claims of Zhang and Liu (2019)."""

from collections.abc import Iterator
from itertools import pairwise

import pandas as pd
from places import result

import tscbook as tb
from ledger.evidence import over_columns, over_sets, runs, unpaired
from ledger.rows import (
    Claim,
    Row,
    gain,
    no_difference,
    observed,
    points,
    share,
    signed,
    untested,
)
from tscbook.evaluation.statistics import signed_rank_p

VARIANT = "data, training"
AGAINST_OURS = f"{VARIANT}, rival"
#: The paper's fifteen rivals. The shapelet transform is a later form of its SE.
FAMILIES = {
    "distances": ["1-NN Euclidean", "1-NN DTW", "1-NN DTW, learned window"],
    "features": ["TSBF", "BOSS VS", "BOSS", "TSF"],
    "ensembles": ["PROP", "COTE", "Shapelet transform"],
    "networks": ["MLP", "FCN", "ResNet", "LSTM-FCN", "ALSTM-FCN"],
}
NOT_AMONG_ITS_44 = ["ArrowHead", "ECG200", "Plane", "ToeSegmentation1"]


def rivals() -> pd.DataFrame:
    """The rivals' accuracy as published, on the paper's 44 sets."""
    names = [name for members in FAMILIES.values() for name in members]
    published = pd.read_csv(result("published"), index_col="method").loc[names]
    table = published.drop(columns=["source", *NOT_AMONG_ITS_44]).T
    return table.round(3)  # some sources give no more


def claims() -> Iterator[Row]:
    published = rivals()
    ours = tb.score_table(runs("default_bigru_fcn")).round(3)
    yield from parts(published)
    yield from league(published.join(ours, how="inner"))
    yield from families(published)
    yield from hard_sets(published.join(ours))
    yield untested(
        Claim(
            "archive",
            "4.3.2",
            "BiGRU-FCN is among the best on most of the archive's 85 sets.",
        ),
        "We have too few of the 85.",
    )


def parts(table: pd.DataFrame) -> Iterator[Row]:
    archive = runs("bigru_fcn_ablation", "bigru_fcn_search")
    over_dtw = table["FCN"] - table["1-NN DTW"]
    yield gain(
        Claim("fcn", "3.1", "Three convolutional layers classify well.", "training"),
        "We ask that they beat 1-NN with DTW. In the published scores",
        over_columns(table, "FCN", "1-NN DTW"),
    ).adding(
        f"The FCN wins on {sum(over_dtw > 0)} sets and loses on {sum(over_dtw < 0)}, "
        f"once by {-100 * over_dtw.min():.0f} points."
    )
    yield gain(
        Claim("gru", "3.3", "Adding a GRU improves on the FCN.", VARIANT),
        "On the archive, GRU-FCN against the FCN",
        over_sets(archive, "GRU-FCN", "FCN"),
    )
    yield gain(
        Claim("two-way", "3.3", "A two-way GRU improves on a one-way GRU.", VARIANT),
        "On the archive, BiGRU-FCN against GRU-FCN",
        over_sets(archive, "BiGRU-FCN", "GRU-FCN"),
    )
    yield gain(
        Claim("whole", "3.3, 4.3.2", "BiGRU-FCN beats the FCN.", VARIANT),
        "On the archive",
        over_sets(archive, "BiGRU-FCN", "FCN"),
    )
    yield gain(
        Claim("lstm-fcn", "4.3.2", "BiGRU-FCN beats LSTM-FCN.", AGAINST_OURS),
        "On the archive",
        over_sets(
            runs("bigru_fcn_ablation", "bigru_fcn_more_seeds"), "BiGRU-FCN", "LSTM-FCN"
        ),
    )
    as_branch = points(over_sets(archive, "BiGRU-FCN", "BiLSTM-FCN").effect)
    yield no_difference(
        Claim(
            "cell",
            "3.2.1",
            "A GRU does about as well as an LSTM. (The paper cites this.)",
            VARIANT,
        ),
        "Each alone, on AMWDNet's large sets and, with one seed, its long ones",
        over_sets(runs("amwdnet_long", "amwdnet_large_rivals"), "GRU", "LSTM"),
    ).adding(f"As the network's two-way branch, on the archive: {as_branch}.")
    yield no_difference(
        Claim("tuning", "1", "BiGRU-FCN needs no great amount of tuning.", VARIANT),
        "The paper gives no measure of this, and searches only for the GRU's width. On "
        "the archive, that search against a fixed width of 32",
        over_sets(archive, "searched width", "BiGRU-FCN"),
    )


def league(table: pd.DataFrame) -> Iterator[Row]:
    ours, others = table["BiGRU-FCN"], table.drop(columns="BiGRU-FCN")
    ran = "Our default, which we tuned on these sets, against the published scores"
    best = others.max(axis=1)
    claim = "BiGRU-FCN is the best or joint best of 16 methods on 25 of 44 sets."
    yield share(
        Claim("wins", "4.3.2", claim, AGAINST_OURS), ran, ours >= best, 25 / 44, 44
    )
    claim = "BiGRU-FCN is the best outright on 14 of 44 sets."
    yield share(
        Claim("outright", "4.3.2", claim, AGAINST_OURS), ran, ours > best, 14 / 44, 44
    )

    behind = (best - ours)[ours < best]
    claim = "Where BiGRU-FCN is not the best, it is mostly close to the best."
    yield observed(
        Claim("close", "4.3.2", claim, AGAINST_OURS),
        f"We take close to mean within five points. It is, on {sum(behind < 0.05)} of "
        f"those {len(behind)} sets.",
        behind.median() < 0.05,
    )

    classes = runs("default_bigru_fcn").set_index("dataset").n_classes
    measures = {
        "rank": ("mean rank", tb.rank_methods(table).mean_ranks),
        "mpce": ("MPCE", tb.mpce(table, classes[table.index])),
    }
    for key, (name, values) in measures.items():
        place = int(values.rank()["BiGRU-FCN"])
        yield observed(
            Claim(key, "4.3.2", f"BiGRU-FCN does very well by {name}.", AGAINST_OURS),
            f"We ask for a place in the first three. On {len(table)} of the 44 sets, "
            f"our default, which we tuned on them, is number {place} of 16.",
            place <= 3,
        )
    level = [r for r in others if signed_rank_p((ours - others[r]).to_numpy()) >= 0.05]
    yield observed(
        Claim(
            "wilcoxon",
            "4.3.2",
            "Wilcoxon's test separates BiGRU-FCN from every rival.",
            AGAINST_OURS,
        ),
        f"On {len(table)} of the 44 sets, which gives the test less power, it "
        f"separates our default from all but these: {', '.join(level) or 'none'}.",
        not level,
    )


def families(table: pd.DataFrame) -> Iterator[Row]:
    means = pd.DataFrame({k: table[v].mean(axis=1) for k, v in FAMILIES.items()})
    with_mlp = over_columns(means, "networks", "ensembles").effect
    # The kinder reading: the paper calls the MLP deep, but it is far the weakest.
    means["networks"] = table[FAMILIES["networks"]].drop(columns="MLP").mean(axis=1)
    for worse, better in pairwise(FAMILIES):
        ran = "The mean of each family's published scores"
        if better == "networks":
            ran += f". With the MLP, {points(with_mlp)}. With neither it nor BiGRU-FCN"
        claim = f"Methods built on {better} beat those built on {worse}."
        yield gain(
            Claim(better, "4.3.2", claim, "rival"),
            ran,
            over_columns(means, better, worse),
        )


def hard_sets(table: pd.DataFrame) -> Iterator[Row]:
    deep = FAMILIES["networks"]
    sets = {"words": ("WordSynonyms", 638), "cinc": ("CinCECGTorso", 1380)}
    for key, (name, n_cases) in sets.items():
        scores = table.loc[name]
        best, ours = scores.drop([*deep, "BiGRU-FCN"]).max(), scores["BiGRU-FCN"]
        as_printed = name.replace("CinCECGTorso", "CinC_ECG")
        row = gain(
            Claim(key, "4.3.2", f"Networks do badly on {as_printed}.", "rival"),
            "The best other published score against the best network's",
            unpaired(best, scores[deep].max(), n_cases),
        )
        if pd.notna(ours):
            row = row.adding(f"Against our default, the lead is {signed(best - ours)}.")
        yield row
