"""The claims of Liang et al. (2022)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from ledger.evidence import (
    Lead,
    closest,
    over_cases,
    over_columns,
    over_sets,
    runs,
    trained,
)
from ledger.rows import (
    TO_SETTLE,
    Claim,
    Row,
    failed_without,
    gain,
    no_gain,
    points,
    signed,
    slight_gain,
    untested,
)

OURS = "AMWDNet"
ANCHORS = {OURS: "an anchor", "dense, free": "no anchor"}
RIVALS = ["mWDN", "FCN", "ResNet", "LSTM", "GRU", "MLP"]
PARTS = {
    "decomposition": "The decomposition raises accuracy",
    "attention": "The Transformer raises accuracy",
    "ResNet": "The ResNet raises accuracy",
}
OWN_DATA, VARIANT = "architecture, training", "data, architecture, training"


def claims() -> Iterator[Row]:
    large = runs("amwdnet_large", "amwdnet_large_rivals")
    large["dataset"] = short(large.dataset)
    yield from rivals(large)
    yield from order(large)
    yield from parts(large)
    yield learned(large)
    yield from long_series()
    yield untested(
        Claim(
            "long-sets",
            "3.4, 3.5",
            "AMWDNet leads by 2.2 points on FordA, and its decomposition adds 2 points "
            "on NonTh2.",
        ),
        "We have neither set.",
    )
    yield untested(
        Claim(
            "encoder",
            "3.4",
            "Encoder ranks with the FCN and ResNet, and MCNN with the MLP.",
        ),
        "We built neither.",
    )


def short(names: pd.Series) -> pd.Series:
    return names.str.replace("OutlinesCorrect|Pedestrian", "", regex=True)


def on_each(leads: pd.Series) -> str:
    return ", ".join(f"{signed(lead)} on {name}" for name, lead in leads.items())


def means(large: pd.DataFrame) -> pd.DataFrame:
    return large[trained(large)].pivot_table("accuracy", "dataset", "method")


def learners(here: pd.DataFrame) -> pd.Index:
    """The arms that trained with two seeds or more, which an interval needs."""
    seeds = here[trained(here)].method.value_counts()
    return seeds.index[seeds > 1]


def kinder_first(scores: pd.Series) -> pd.Index:
    """The paper's search allows an anchor or none, so we judge the better."""
    return scores[list(ANCHORS)].sort_values(ascending=False).index


def rivals(large: pd.DataFrame) -> Iterator[Row]:
    table = means(large)
    for name in ("Crop", "Phalanges"):
        here, scores = large[large.dataset == name], table.loc[name]
        arm, other = kinder_first(scores)
        able = [rival for rival in RIVALS if rival in learners(here)]
        best, lead = closest({rival: over_cases(here, arm, rival) for rival in able})
        claim = f"AMWDNet is the best on {name}, one of seven wins in eight sets."
        leads = scores - scores[best]
        yield gain(
            Claim(f"best-{name.lower()}", "3.4", claim, f"{OWN_DATA}, rival"),
            f"With {ANCHORS[arm]}, against the best rival that trained, the {best}",
            lead,
        ).adding(f"With {ANCHORS[other]}, the lead is {signed(leads[other])}.")
    here = large[large.dataset == "Melbourne"]
    claim = "The FCN beats AMWDNet on Melbourne, but only slightly."
    behind = points(over_cases(here, "ResNet", OURS).effect)
    yield slight_gain(
        Claim("melbourne", "3.4", claim, f"{OWN_DATA}, rival"),
        "The FCN's lead",
        over_cases(here, "FCN", OURS),
    ).adding(f"The ResNet's lead is {behind}.")


def order(large: pd.DataFrame) -> Iterator[Row]:
    table = means(large)
    for pair in (["FCN", "ResNet"], ["LSTM", "GRU"]):
        table[" and ".join(pair)] = table[pair].mean(axis=1, skipna=False)
    ladder = [OURS, "mWDN", "FCN and ResNet", "LSTM and GRU", "MLP"]
    for better, worse in pairwise(ladder):
        claim = f"{better} rank{'s' * ('and' not in better)} above {worse}."
        key, both = f"over-{worse.split()[0].lower()}", table[[better, worse]].dropna()
        row = gain(
            Claim(key, "3.4", claim, f"{VARIANT}, rival"),
            f"The lead is {on_each(both[better] - both[worse])}. On average",
            over_columns(both, better, worse),
        )
        for name in table.index.difference(both.index):
            failed = ", ".join(a for a in (worse, better) if pd.isna(table[a][name]))
            row = row.adding(f"On {name}, {failed} failed to train.")
        yield replace(row, cost=row.cost and f"{TO_SETTLE} the paper's other sets.")


def parts(large: pd.DataFrame) -> Iterator[Row]:
    archive = runs("amwdnet_ablation")
    for part, claim in PARTS.items():
        for name, here in large.groupby("dataset"):
            yield part_on_one_set(part, str(name), here)
        yield gain(
            Claim(part.lower(), "3.5", f"{claim}.", VARIANT),
            "On the archive, whose sets are smaller than the paper's",
            over_sets(archive, OURS, f"no {part}"),
        )


def part_on_one_set(part: str, name: str, here: pd.DataFrame) -> Row:
    key, text = f"{part}-{name}".lower(), f"{PARTS[part]} on {name}."
    judge: Callable[[Claim, str, Lead], Row] = gain
    if key == "decomposition-melbourne":
        text, judge = "The decomposition does not help on Melbourne.", no_gain
    claim, without = Claim(key, "3.5", text, OWN_DATA), f"no {part}"
    if without not in learners(here):
        return failed_without(claim).adding(with_more_steps(name, without))
    if part != "decomposition":  # the arms that lack the other parts are anchored
        return judge(claim, "With it against without", over_cases(here, OURS, without))
    arm, other = kinder_first(means(here).loc[name])
    here = pd.concat([here, runs_on(name, "amwdnet_more_seeds")])
    lead, lesser = (over_cases(here, each, without) for each in (arm, other))
    return judge(claim, f"With it and {ANCHORS[arm]}, against without it", lead).adding(
        f"With {ANCHORS[other]}, and {lesser.n_seeds} seeds: {points(lesser.effect)}."
    )


def with_more_steps(name: str, arm: str) -> str:
    longer = runs_on(name, "amwdnet_more_steps")
    its_own, scores = longer[longer.method == arm], longer.groupby("method").accuracy
    return (
        f"With three times the steps it still failed with {sum(~trained(its_own))} of "
        f"{len(its_own)} seeds, and scored {scores.mean()[arm]:.2f} against the whole "
        f"network's {scores.mean()[OURS]:.2f}."
    )


def runs_on(name: str, experiment: str) -> pd.DataFrame:
    table = runs(experiment)
    return table.assign(dataset=short(table.dataset)).query("dataset == @name")


def learned(large: pd.DataFrame) -> Row:
    crop, table = large[large.dataset == "Crop"], means(large)
    arm, other = kinder_first(table.loc["Crop"])
    drift = crop.groupby("method").drift.mean()
    shared = points(over_cases(crop, "shared, free", "frozen").effect)
    return gain(
        Claim(
            "learned", "2.3.1", "Letting the filters learn raises accuracy.", VARIANT
        ),
        f"On Crop, which has the most test cases, dense filters with {ANCHORS[arm]} "
        f"move by {drift[arm]:.0%}. Against frozen ones",
        over_cases(crop, arm, "frozen"),
    ).adding(
        f"With {ANCHORS[other]} they move by {drift[other]:.0%}, and their lead is "
        f"{on_each(table[other] - table.frozen)}. Shared taps with no anchor, which "
        f"are not the paper's, lead on Crop by {shared}."
    )


def long_series() -> Iterator[Row]:
    long, ran = runs("amwdnet_long"), "On smaller sets of 250 to 500 points"
    more = runs("amwdnet_long", "amwdnet_more_sets")
    best = str(long.groupby("method").accuracy.mean()[["LSTM", "GRU"]].idxmax())
    claim = "LSTM and GRU fall far behind on long series."
    yield gain(
        Claim("recurrent", "3.4", claim, f"{VARIANT}, rival"),
        f"{ran}, AMWDNet against the better of them, the {best}",
        over_sets(long, OURS, best),
    )
    yield gain(
        Claim(
            "long",
            "3.5",
            "The decomposition helps on long series. (The paper adds that it helps "
            "most there, which we did not test.)",
            VARIANT,
        ),
        f"{ran}, with it against without",
        over_sets(more, OURS, "no decomposition"),
    )
