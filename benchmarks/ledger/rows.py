"""The kinds of claim, how each is judged, and how its evidence is put into words."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from ledger.evidence import Lead
from tscbook.evaluation.effects import LEAST_GAIN, Effect, verdict

#: A gain of "about" some size must be shown to be at least this share of it.
ABOUT = 3 / 4
DIFFERENCES = ("data", "architecture", "training", "rival")
TO_SETTLE = "To settle it would take"


@dataclass(frozen=True)
class Claim:
    """What a paper says, where, and in what ways our test is not the paper's."""

    key: str
    section: str
    claim: str
    differs: str = ""
    #: Whether it is a question of ours, on which the paper reports no result.
    ours: bool = False

    def __post_init__(self) -> None:
        if not set(filter(None, self.differs.split(", "))) <= set(DIFFERENCES):
            raise ValueError(f"{self.key}: what differs must be among {DIFFERENCES}.")

    @property
    def against(self) -> str:
        """Only the paper's own conditions can show that its claim is wrong."""
        return "not reproduced in our variant" if self.differs else "does not hold"


@dataclass(frozen=True)
class Row:
    claim: Claim
    evidence: str
    verdict: str
    size: float | None = None
    low: float | None = None
    high: float | None = None
    claimed: float | None = None
    cost: str = ""

    def adding(self, note: str) -> "Row":
        return replace(self, evidence=f"{self.evidence} {note}")


def gain(claim: Claim, ran: str, lead: Lead, claimed: float = 0) -> Row:
    """That one method beats another, perhaps by at least a stated amount."""
    size, as_published = lead.effect.size, not claim.differs
    room = max(size - claimed, max(claimed, LEAST_GAIN) - size)
    row = _judged(claim, ran, lead, lambda e: verdict(e, claimed, as_published), room)
    row = replace(row, claimed=claimed)
    if lead.effect.low > 0 and row.verdict != "holds":
        short = "is below" if lead.effect.high < claimed else "may be below"
        return row.adding(f"There is a gain, but it {short} the stated size.")
    return row


def slight_gain(claim: Claim, ran: str, lead: Lead) -> Row:
    """That one method beats another narrowly, so that no gain is too small to count."""
    return _either_side(claim, ran, lead, 0, claim.against, "holds")


def no_gain(claim: Claim, ran: str, lead: Lead) -> Row:
    """That a part does not help, whether or not it harms."""
    return _either_side(claim, ran, lead, LEAST_GAIN, "holds", claim.against)


def no_difference(claim: Claim, ran: str, lead: Lead) -> Row:
    """That a choice does not matter."""

    def judge(effect: Effect) -> str:
        if max(-effect.low, effect.high) < LEAST_GAIN:
            return "holds"
        large = max(effect.low, -effect.high) > LEAST_GAIN
        return claim.against if large else "cannot tell"

    return _judged(claim, ran, lead, judge, abs(LEAST_GAIN - abs(lead.effect.size)))


def share(
    claim: Claim, ran: str, wins: pd.Series, claimed: float, among: int | None = None
) -> Row:
    """That a method is the best on about a stated share of the data sets.

    If ours are `among` so many of the paper's, only the others are in doubt.
    """
    won, tried = int(wins.sum()), len(wins)
    others = [_share(won - left, tried - 1, among) for left in wins.unique()]
    lead = Lead(_share(won, tried, among), tried, "data sets", left_out=others)
    row = _either_side(claim, ran, lead, ABOUT * claimed, claim.against, "holds")
    _, low, high = lead.effect
    of, cost = "of such sets", row.cost
    if among:
        of = f"of the paper's {among}"
        cost = cost and f"{TO_SETTLE} the paper's other {among - tried} data sets."
    evidence = (
        f"{ran}: {won} wins in {tried} sets. That puts its share {of} between "
        f"{low:.0%} and {high:.0%}. We ask for {ABOUT * claimed:.0%}, which is three "
        "quarters of the stated share."
    )
    return Row(claim, evidence, row.verdict, cost=cost)


def observed(claim: Claim, evidence: str, holds: bool) -> Row:
    """What is settled by a count, a time or a proof, with no interval."""
    return Row(claim, evidence, "holds" if holds else claim.against)


def failed_without(claim: Claim) -> Row:
    """That a part helps, where the arm that lacks it failed to train."""
    return Row(
        claim,
        "Without it the network failed to learn its training cases. That may be for "
        "want of the part, as the paper would say, or of more steps.",
        "cannot tell",
        cost=f"{TO_SETTLE} a training long enough for both arms to learn.",
    )


def untested(claim: Claim, why: str) -> Row:
    return Row(claim, why, "not tested")


def signed(share: float) -> str:
    """In points. A figure very near zero or the least gain gets one more digit."""
    digits = 2 if min(abs(share), abs(share - LEAST_GAIN)) < 0.0005 else 1
    if not round(100 * share, digits):
        return "0.0"
    return f"{100 * share:+.{digits}f}".replace("-", "−")


def points(effect: Effect) -> str:
    return "{} points ({} to {})".format(*map(signed, effect))


def in_words(ran: str, lead: Lead) -> str:
    seeds = f" and {lead.n_seeds} seeds" * (lead.n_seeds > 1)
    text = f"{ran}: {points(lead.effect)}, from {lead.count:,} {lead.unit}{seeds}."
    if lead.failures:
        pairs = (
            "1 pair of runs is" if lead.failures == 1 else f"{lead.failures} pairs are"
        )
        text += f" {pairs} left out, since a network failed to train."
    return text


def span(ratios: pd.Series) -> str:
    return f"{ratios.min():.2g} to {ratios.max():.2g}"


def _share(won: int, tried: int, among: int | None) -> Effect:
    if not among:
        return Effect(won / tried, *stats.binomtest(won, tried).proportion_ci())
    totals = np.arange(among + 1)
    drawn = stats.hypergeom(among, totals, tried)
    likely = totals[np.minimum(drawn.cdf(won), drawn.sf(won - 1)) > 0.025]
    return Effect(won / tried, *likely[[0, -1]] / among)


def _either_side(
    claim: Claim, ran: str, lead: Lead, line: float, below: str, above: str
) -> Row:
    def judge(effect: Effect) -> str:
        if effect.low <= line <= effect.high:
            return "cannot tell"
        return above if effect.low > line else below

    return _judged(claim, ran, lead, judge, abs(lead.effect.size - line))


def _judged(
    claim: Claim, ran: str, lead: Lead, judge: Callable[[Effect], str], room: float
) -> Row:
    outcome = _firm(lead, judge)
    cost = _cost(lead, room) if outcome == "cannot tell" else ""
    row = Row(claim, in_words(ran, lead), outcome, *lead.effect, cost=cost)
    if outcome == claim.against and set(map(judge, lead.left_out)) - {outcome}:
        return row.adding("One seed or data set fewer could leave this open.")
    return row


def _firm(lead: Lead, judge: Callable[[Effect], str]) -> str:
    """A claim is not said to be wrong on the word of any one seed or data set."""
    if not np.isfinite(lead.effect).all():
        raise ValueError(f"There is no interval from {lead.count} {lead.unit}.")
    outcome = judge(lead.effect)
    if outcome == "does not hold" and set(map(judge, lead.left_out)) != {outcome}:
        return "cannot tell"
    return outcome


def _cost(lead: Lead, room: float) -> str:
    """The evidence that would shrink the interval into the room that it has."""
    reach = (lead.effect.high - lead.effect.low) / 2
    times = max(reach / max(room, 1e-9), 1) ** 2
    if times > 100:
        return (
            "It lies so near the line that a hundred times the evidence might not do."
        )
    text = f"{TO_SETTLE} about {_rounded(math.ceil(times * lead.count))} {lead.unit}"
    if lead.unit == "test cases" and lead.n_seeds > 1:
        text += f" and {_rounded(times * lead.n_seeds)} seeds"
    if lead.seconds:
        text += f", or {_rounded(times * lead.seconds / 60)} minutes of one core"
    return f"{text}."


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"
