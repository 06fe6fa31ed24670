"""Tables of scores, data sets by methods, and what they show."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tscbook.evaluation.statistics import (
    critical_difference,
    friedman_p,
    holm,
    signed_rank_p,
)
from tscbook.series import check_choice

MAX_SETS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """What `rank_methods` returns. Methods are in order of mean rank, best first.

    Attributes
    ----------
    mean_ranks : Series
        Each method's mean rank, where ties share the mean of their places (Rank.avg).
    mean_ranks_eq : Series
        The same, where ties all get the best of their places (Rank.eq).
    wins : DataFrame
        The number of data sets on which the row's method beats the column's.
    ties : DataFrame
        The number on which the two have the same score.
    losses : DataFrame
        The number on which the row's method trails the column's.
    p_values : DataFrame
        Two-sided Wilcoxon signed-rank tests of every pair, with Holm's adjustment.
    cliques : list of lists
        The longest runs of neighbours in rank with no pair significant at `alpha`.
    friedman_p : float
        The p-value of Friedman's test of the hypothesis that all the methods are alike.
    critical_difference : float
        The gap in mean rank that Nemenyi's test calls significant at `alpha`.
    alpha
        As for `rank_methods`.

    Examples
    --------
    >>> ranking = rank_methods(pd.DataFrame({"a": [0.9] * 6, "b": [0.8] * 6}))
    >>> ranking.mean_ranks.to_dict()
    {'a': 1.0, 'b': 2.0}
    >>> print(ranking.wins.loc["a", "b"], ranking.p_values.loc["a", "b"])
    6 0.03125
    """

    mean_ranks: pd.Series
    mean_ranks_eq: pd.Series
    wins: pd.DataFrame
    ties: pd.DataFrame
    losses: pd.DataFrame
    p_values: pd.DataFrame
    cliques: list[list[Any]]
    friedman_p: float
    critical_difference: float
    alpha: float

    def __repr__(self) -> str:
        best = self.mean_ranks.index[0]
        columns = {
            "mean rank": self.mean_ranks,
            f"p against {best}": self.p_values[best],
        }
        return pd.DataFrame(columns).to_string(float_format="{:.3g}".format)


def runs_without_difference(differs: np.ndarray) -> list[range]:
    """The longest stretches of the rank order in which no two methods differ."""
    runs: list[range] = []
    for start in range(len(differs)):
        end = start + 1
        while end < len(differs) and not differs[end, start:end].any():
            end += 1
        if end - start > 1 and (not runs or end > runs[-1].stop):
            runs.append(range(start, end))
    return runs


def rank_methods(
    scores: pd.DataFrame, alpha: float = 0.05, *, higher_is_better: bool = True
) -> Ranking:
    """Rank methods over data sets, and test which of them differ.

    Parameters
    ----------
    scores : DataFrame
        A row for each data set (at most 1,000) and a column for each method. Average
        the seeds first, as `score_table` does: they are not independent data sets.
    alpha : float
        The accepted chance of calling any equal pair different.
    higher_is_better : bool
        False for errors, losses and times.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> scores = pd.DataFrame({"a": [0.9] * 5, "b": [0.8] * 5, "c": [0.7] * 5})
    >>> rank_methods(scores).cliques  # five data sets cannot separate three methods
    [['a', 'b', 'c']]
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be between 0 and 1, but got {alpha!r}.")
    table = check_scores(scores)
    if table.shape[1] < 2 or len(table) > MAX_SETS:
        raise ValueError(
            f"scores needs at least two methods, as columns, and at most {MAX_SETS:,} "
            f"data sets, as rows, but has shape {table.shape}."
        )
    check_choice("higher_is_better", higher_is_better, (True, False))
    table = table if higher_is_better else -table
    ranks = table.map(_without_noise).rank(axis=1, ascending=False)
    methods = ranks.mean().sort_values(kind="stable").index
    values, order = table[methods].to_numpy(), ranks[methods].to_numpy()
    wins = (order[:, :, None] < order[:, None, :]).sum(axis=0)

    pairs = list(combinations(range(len(methods)), 2))
    differences = (
        np.where(order[:, i] == order[:, j], 0, values[:, i] - values[:, j])
        for i, j in pairs
    )
    tidy = np.vectorize(partial(_without_noise, digits=9))
    adjusted = holm(np.array([signed_rank_p(tidy(each)) for each in differences]))
    p_values = np.ones(wins.shape)
    for (i, j), p in zip(pairs, adjusted, strict=True):
        p_values[i, j] = p_values[j, i] = p

    def square(cells: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(cells, index=methods, columns=methods)

    return Ranking(
        mean_ranks=ranks[methods].mean(),
        mean_ranks_eq=ranks[methods].rank(axis=1, method="min").mean(),
        wins=square(wins),
        ties=square(len(table) - wins - wins.T),
        losses=square(wins.T),
        p_values=square(p_values),
        cliques=[
            list(methods[run]) for run in runs_without_difference(p_values <= alpha)
        ],
        friedman_p=friedman_p(order),
        critical_difference=critical_difference(len(methods), len(table), alpha),
        alpha=alpha,
    )


def mpce(
    accuracies: pd.DataFrame, n_classes: Mapping[Any, int] | pd.Series
) -> pd.Series:
    """The mean per-class error: each error over its number of classes, averaged.

    Parameters
    ----------
    accuracies : DataFrame
        From 0 to 1, with a row for each data set and a column for each method.
    n_classes : dict or Series
        The number of classes of each data set, by name.

    Returns
    -------
    Series
        One value a method. Lower is better.

    Examples
    --------
    >>> accuracies = pd.DataFrame({"mine": {"a": 0.8, "b": 0.5}})
    >>> mpce(accuracies, {"a": 2, "b": 10}).round(3).to_dict()
    {'mine': 0.075}
    """
    table = check_scores(accuracies)
    if not ((table >= 0) & (table <= 1)).all(axis=None):
        raise ValueError("accuracies must be from 0 to 1. Divide percentages by 100.")
    counts = pd.Series(n_classes).reindex(table.index)
    if len(unknown := counts.index[~(counts >= 2)]):
        raise ValueError(f"n_classes needs a count of at least 2 for {unknown[0]!r}.")
    return (1 - table).div(counts, axis=0).mean()


def score_table(results: pd.DataFrame, metric: str = "accuracy") -> pd.DataFrame:
    """Average a benchmark's seeds into a table of data sets by methods.

    A cell is missing if any of its runs failed, so that failures cannot flatter it.

    Parameters
    ----------
    results : DataFrame
        From `benchmark` or `read_results`. It is refused if it mixes training
        fractions, gives one name to different settings, or holds a run twice.
    metric : str
        The column to average.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> from tscbook import NearestNeighborClassifier, benchmark
    >>> results = benchmark({"1-NN": NearestNeighborClassifier()}, ["Trace"])
    >>> score_table(results).to_dict()
    {'1-NN': {'Trace': 0.76}}
    """
    check_choice("metric", metric, results.select_dtypes("number").columns)
    if results["train_fraction"].nunique() > 1:
        raise ValueError("results mixes training fractions. Select the rows of one.")
    versions = results.groupby("method")["settings"].nunique()
    repeats = results.duplicated(["method", "dataset", "seed"])
    if mixed := [*versions.index[versions > 1], *results["method"][repeats]]:
        raise ValueError(
            f"{mixed[0]!r} was run with several settings, or on several versions of a "
            "data set. Select the rows of one, or use what benchmark returns."
        )
    cells = results.groupby(["dataset", "method"])[metric]
    return cells.mean().where(cells.count() == cells.size()).unstack()


def check_scores(scores: Any) -> pd.DataFrame:
    """Return a table of finite numbers, whose rows and columns have distinct names."""
    table = pd.DataFrame(scores)
    if table.empty:
        raise ValueError("The scores need a row a data set and a column a method.")
    for what, names in [("Data set", table.index), ("Method", table.columns)]:
        if names.has_duplicates:
            raise ValueError(
                f"{what} {names[names.duplicated()][0]!r} appears more than once. "
                "Average its scores, or rename one."
            )
    # By way of text, a float32 0.1 becomes 0.1, and a duration is no number.
    numbers = table.astype(str).apply(pd.to_numeric, errors="coerce").astype(float)
    if len(bad := np.argwhere(~np.isfinite(numbers.to_numpy()))):
        row, column = bad[0]
        raise ValueError(
            f"The score of {table.columns[column]!r} on {table.index[row]!r} is "
            f"{table.iat[row, column]}, not a number. Supply it, or drop that method "
            "or data set. The names of the data sets belong in the index."
        )
    return numbers


def _without_noise(value: float, digits: int = 12) -> float:
    """Round, so that numbers which only arithmetic has parted are tied."""
    return float(f"{value:.{digits}g}")
