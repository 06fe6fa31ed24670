"""From the recorded runs to the lead of one arm over another."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from answers import answers_file, unpack
from places import result

import tscbook as tb
from tscbook.evaluation.effects import Effect, mean_lead, paired_lead

#: A network has failed to train if, on its own training cases, it has come less than
#: this share of the way from guessing to knowing.
LEAST_SKILL = 1 / 3
SAME_RUN = ["dataset", "seed", "train_fraction"]


@dataclass(frozen=True)
class Lead:
    """An effect, what it rests on, and what it is without each seed or data set."""

    effect: Effect
    count: int
    unit: str
    n_seeds: int = 1
    left_out: list[Effect] = field(default_factory=list)
    #: The pairs of runs that were set aside, because an arm had failed to train.
    failures: int = 0
    seconds: float = 0.0


def runs(*names: str) -> pd.DataFrame:
    """The rows of these experiments, with their answers if those were kept."""
    tables = [tb.read_results(result(name)) for name in names]
    kept = [
        pd.read_csv(file, dtype={"cases": str})
        for file in map(answers_file, names)
        if file.exists()
    ]
    table = pd.concat(tables, ignore_index=True)
    return table.merge(pd.concat(kept), "left", "run") if kept else table


def trained(table: pd.DataFrame) -> pd.Series:
    """False for each run that is known not to have learned its training cases."""
    chance = 1 / table.n_classes.astype(float)
    recall = table.get("train_recall", np.nan)
    return ~(chance + LEAST_SKILL * (1 - chance)).gt(recall)


def pairs(table: pd.DataFrame, first: str, second: str) -> tuple[pd.DataFrame, int]:
    """The runs that two arms share, and the number more in which one did not train."""
    table = table.assign(trained=trained(table))
    one, other = (table[table.method == name] for name in (first, second))
    both = one.merge(other, on=SAME_RUN, suffixes=("_1", "_2"))
    kept = both.trained_1 & both.trained_2
    return both[kept], int(sum(~kept))


def over_sets(table: pd.DataFrame, first: str, second: str) -> Lead:
    """The mean lead over the data sets, with each seed of one arm against the same."""
    both, failures = pairs(table, first, second)
    both = both.assign(lead=both.accuracy_1 - both.accuracy_2)

    def effect(rows: pd.DataFrame) -> Effect:
        return mean_lead(rows.groupby("dataset").lead.mean().to_numpy())

    left_out = [
        effect(both[both[column] != value])
        for column in ("dataset", "seed")
        for value in both[column].unique()
        if both[column].nunique() > 1
    ]
    sizes = both.dataset.nunique(), "data sets", both.seed.nunique()
    return Lead(effect(both), *sizes, left_out, failures, _seconds(both))


def over_columns(table: pd.DataFrame, first: str, second: str) -> Lead:
    """The same from a table with a row a data set, such as one of published scores."""
    leads = (table[first] - table[second]).to_numpy()
    others = range(len(leads) if len(leads) > 2 else 0)
    left_out = [mean_lead(np.delete(leads, i)) for i in others]
    return Lead(mean_lead(leads), len(leads), "data sets", left_out=left_out)


def over_cases(
    table: pd.DataFrame, first: str, second: str, classes: list[int] | None = None
) -> Lead:
    """The lead on one data set, case by case, perhaps on some of its classes only."""
    both, failures = pairs(table, first, second)

    def right(packed: str, cases: str) -> np.ndarray:
        by_class = unpack(packed, cases)
        return np.concatenate([by_class[k] for k in classes or range(len(by_class))])

    each = [
        1.0 * right(run.right_1, run.cases_1) - right(run.right_2, run.cases_2)
        for run in both.itertuples()
    ]
    # A seed's runs on several shares of the training set count as one.
    leads = pd.DataFrame(np.array(each)).groupby(both.seed.to_numpy()).mean().to_numpy()
    n_seeds, n_cases = leads.shape
    others = range(n_seeds if n_seeds > 2 else 0)
    left_out = [paired_lead(np.delete(leads, seed, axis=0)) for seed in others]
    sizes = n_cases, "test cases", n_seeds
    return Lead(paired_lead(leads), *sizes, left_out, failures, _seconds(both))


def unpaired(first: float, second: float, n_cases: int) -> Lead:
    """The gap between two accuracies whose answers to each case are not known."""
    # One more success and one more failure keep a perfect score from looking exact.
    shares = (np.array([first, second]) * n_cases + 1) / (n_cases + 2)
    gap, reach = first - second, 1.96 * np.sqrt(shares @ (1 - shares) / (n_cases + 2))
    return Lead(Effect(gap, gap - reach, gap + reach), n_cases, "test cases")


def closest(leads: dict[str, Lead]) -> tuple[str, Lead]:
    """To beat them all, a method must beat the rival that it leads by least."""
    return min(leads.items(), key=lambda item: item[1].effect.size)


def _seconds(both: pd.DataFrame) -> float:
    return float(both.filter(like="_seconds").sum().sum())
