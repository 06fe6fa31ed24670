"""The claims of Dong, Chen and Pan.

The paper's two rivals can be read in three ways. Each claim is judged on the reading
that is kindest to it, and its row gives all three.
"""

from collections.abc import Iterator

import pandas as pd
from places import result

from ledger.evidence import Lead
from ledger.rows import ABOUT, Claim, Row, gain, observed, signed, span
from tscbook.evaluation.effects import Effect

READINGS = {"whole": "", "cut": ", cut", "along time": ", along time"}
KS = (1, 5, 10)
WAFERS = "WaferMTS, 327"


def rivals(reading: str) -> list[str]:
    return [name + READINGS[reading] for name in ("PCA similarity", "Eros")]


def kindest(
    claim: Claim, rows: pd.DataFrame, claimed: float = 0, column: str = "lead"
) -> Row:
    """MPCA's lead over the better rival, under the reading that makes it largest."""
    better = {r: rows.loc[rows[column][rivals(r)].idxmin()] for r in READINGS}
    reading = max(better, key=lambda r: better[r][column])
    best = better.pop(reading)
    effect = Effect(*(best[column + end] for end in ("", "_low", "_high")))
    measure = "mean precision" if column == "lead" else "the share of such queries"
    ran = f"In {measure}, against the better rival, read as “{reading}”"
    row = gain(claim, ran, Lead(effect, best.cases, "queries"), claimed)
    others = " and ".join(f"{signed(b[column])} as “{r}”" for r, b in better.items())
    return noted(row, f"The lead is {others}.")


def noted(row: Row, note: str) -> Row:
    return row.adding(note)


def claims() -> Iterator[Row]:
    table = pd.read_csv(result("matching"), index_col=["dataset", "method"])
    yield from heartbeats(table.loc["ECGMTS"])
    yield kindest(
        Claim("vowels", "3.3", "MPCA beats both rivals on the vowels.", "rival"),
        table.loc["JapaneseVowels"],
    )
    yield kindest(
        Claim("wafers", "3.3", "MPCA beats both rivals on the wafers.", "data, rival"),
        table.loc[WAFERS],
    )
    robot = table.loc["RobotLP1"]
    mean = robot[[f"at_{k}" for k in KS]].mean(axis=1)
    yield observed(
        Claim("robot", "3.3", "MPCA scores about 77% on the robot's short series."),
        f"Its mean precision at 1, 5 and 10 matches is {mean.MPCA:.1%}.",
        round(mean.MPCA, 2) == 0.77,
    )
    yield kindest(
        Claim("robot-lead", "3.3", "MPCA beats both rivals on the robot.", "rival"),
        robot,
    )
    yield kindest(
        Claim(
            "robot-rivals",
            "3.3",
            "The rivals score about 44% on the robot, 33 points less than MPCA.",
            "rival",
        ),
        robot,
        ABOUT * 0.33,
    )
    seconds = table.seconds.unstack().drop("WaferMTS")
    ratios = {r: seconds[rivals(r)].min(axis=1) / seconds.MPCA for r in READINGS}
    spans = "; ".join(f"{span(each)} as “{r}”" for r, each in ratios.items())
    yield observed(
        Claim(
            "time",
            "3.4",
            "MPCA takes far less time than the rivals, on all four sets.",
            "rival",
        ),
        f"We ask for twice their speed. Its speed over theirs is {spans}.",
        max(each.min() for each in ratios.values()) > 2,
    )


def heartbeats(rows: pd.DataFrame) -> Iterator[Row]:
    claim = "MPCA leads both rivals by about 20 points on the heartbeats."
    yield kindest(Claim("heartbeats", "3.3", claim, "rival"), rows, ABOUT * 0.2)
    claim = (
        "With 1, 5 or 10 matches, about 60 more of the 200 heartbeats get only right "
        "ones from MPCA than from its rivals."
    )
    row = kindest(
        Claim("perfect", "3.3", claim, "rival"), rows, ABOUT * 60 / 200, "perfect_lead"
    )
    counts = rows[[f"perfect_{k}" for k in KS]]
    more = counts.loc["MPCA"] - counts.loc[rivals("whole")].max()
    yield noted(row, 'As "whole", the counts are {}, {} and {} more.'.format(*more))
