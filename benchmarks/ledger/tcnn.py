"""The claims of Wang et al. (2023)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from places import result

import tscbook as tb
from ledger.evidence import closest, over_cases, over_sets, runs
from ledger.rows import Claim, Row, gain, observed, signed, span, untested
from tscbook.evaluation.effects import Effect

RIVALS = {
    "distances": ["SAX", "turning points", "time-domain distance"],
    "networks": ["LSTM", "Transformer"],
    "cnn": ["plain CNN"],
}
TITLES = {
    "distances": "SAX, turning points and time-domain distance",
    "networks": "an LSTM and a Transformer",
    "cnn": "the same CNN with no triplet term",
}
SEISMIC = {"mine": "the simulated mine", "onsets": "real earthquakes' onsets"}
OURS = "data, architecture, training"
AGAINST_OURS = f"{OURS}, rival"
UNTIMED = "The paper also credits convergence, so its times may include training."


def claims() -> Iterator[Row]:
    u = np.linspace(0, 1, 101)
    yield observed(
        Claim("lossless", "4.2, 5", "The Gram image keeps everything in the series."),
        "Chapter 4 proves it of a series that is already scaled to run from 0 to 1.",
        np.allclose(tb.invert_gramian(tb.gramian_field(u)), u),
    )
    yield from rivals()
    yield from curves()
    yield from parts()
    yield from training()
    yield from convolution()
    yield from classifying()
    yield untested(
        Claim(
            "accuracy",
            "4, 4.1",
            "T-CNN scores about 93% on the paper's mine, where trials chose 0.8 as the "
            "threshold for giving an answer.",
        ),
        "The mine's records are private.",
    )


def rivals() -> Iterator[Row]:
    for group, members in RIVALS.items():
        for key, data in SEISMIC.items():
            whole = runs(f"tcnn_{key}").query("train_fraction == 1")
            best, lead = closest({m: over_cases(whole, "T-CNN", m) for m in members})
            claim = Claim(
                f"{group}-{key}",
                "4.2",
                f"T-CNN is more accurate than {TITLES[group]}.",
                OURS if group == "cnn" else AGAINST_OURS,
            )
            rival = f"the best of them, {best}" if members[1:] else f"the {best}"
            yield gain(claim, f"On {data}, against {rival}", lead)


def curves() -> Iterator[Row]:
    mine = runs("tcnn_mine").query("method != 'no denoising'")
    whole = mine.query("train_fraction == 1")
    means = whole.groupby("method")[["precision", "recall", "f1"]].mean()
    best = means.f1.drop("T-CNN").idxmax()
    gaps, lead = means.loc["T-CNN"] - means.loc[best], over_cases(whole, "T-CNN", best)
    # F1 is no mean over cases, so it borrows the width of the accuracy's interval.
    effect = Effect(*(np.array(lead.effect) - lead.effect.size + gaps.f1))
    yield gain(
        Claim(
            "f1",
            "4.3 to 4.5",
            "T-CNN's precision, recall and F1 are clearly the best of the seven.",
            AGAINST_OURS,
        ),
        f"On the simulated mine, against the best rival, {best}, precision differs by "
        f"{signed(gaps.precision)} points and recall by {signed(gaps.recall)}. In F1",
        replace(lead, effect=effect),
    )
    sizes = mine.assign(method=mine.train_fraction.map("{:g}".format), train_fraction=1)
    least, lead = closest(
        {m: over_cases(rows, "1", "0.0625") for m, rows in sizes.groupby(mine.method)}
    )
    yield gain(
        Claim(
            "more-data",
            "4.2",
            "All seven methods gain from more data. (The paper adds that they then "
            "level off, which we did not test.)",
            AGAINST_OURS,
        ),
        "On the simulated mine, with sixteen times the training cases, the one that "
        f"gains least is {least}",
        lead,
    )


def parts() -> Iterator[Row]:
    archive = runs("tcnn_ablation")
    yield gain(
        Claim("triplet", "3.2", "The triplet term raises accuracy.", OURS),
        "On the archive, the paper's loss with the term against without",
        over_sets(archive, "T-CNN", "plain CNN"),
    )
    leads = {
        "mine": "On the simulated mine",
        "onsets": "On real earthquakes' onsets, at three sizes of training set",
        "archive": "On the archive",
    }
    for key, data in leads.items():
        claim = "Denoising helps T-CNN. (The paper makes it the first step, untested.)"
        arms = "T-CNN", "no denoising"
        yield gain(
            Claim(f"denoising-{key}", "5", claim, OURS, ours=True),
            f"{data}, with it against without",
            over_sets(archive, *arms)
            if key == "archive"
            else over_cases(runs(f"tcnn_{key}"), *arms),
        )


def training() -> Iterator[Row]:
    curve = runs("tcnn_epochs", "tcnn_more_seeds")
    early = curve[
        curve.method.str.contains("20$|40$") & ~curve.method.str.contains("140")
    ]
    early[["method", "train_fraction"]] = early.method.str.split(", ", expand=True)
    ran = "On the simulated mine, under our reading of the paper's recipe"
    yield gain(
        Claim("converges", "3.2", "The triplet term speeds up convergence.", OURS),
        f"{ran}, with the term against without, after 20 and 40 epochs",
        over_cases(early, "T-CNN", "plain CNN"),
    )
    yield gain(
        Claim("peak", "4.1", "T-CNN's accuracy falls after 70 iterations.", OURS),
        f"{ran}, 70 epochs against 140",
        over_cases(curve, "T-CNN, 70", "T-CNN, 140"),
    )


def convolution() -> Iterator[Row]:
    races = pd.read_csv(result("speed"))
    product = races.query("contender == 'Toeplitz product'").speed_up
    yield observed(
        Claim(
            "product",
            "4.7",
            "The Toeplitz product is quicker than traditional convolution, on images "
            "of side 10 to 100.",
            "rival",
        ),
        f"With the matrix built, it is {span(product)} times as fast as SciPy's.",
        product.min() > 1,
    )
    layers = races.query("contender == 'ToeplitzConv2d' and task.str.endswith('train')")
    yield observed(
        Claim(
            "training-time", "4.7", "The Toeplitz product speeds up training.", "rival"
        ),
        f"T-CNN's two layers take {span(1 / layers.speed_up)} times as long as with "
        "PyTorch's convolution, which is itself a tuned matrix product.",
        layers.speed_up.min() > 1,
    )


def classifying() -> Iterator[Row]:
    timed = runs("tcnn_time")
    seconds = timed.pivot_table("predict_seconds", "seed", ["train_fraction", "method"])
    few, all_cases = seconds[1 / 16], seconds[1]
    ratios = few["T-CNN"] / few["plain CNN"]
    yield observed(
        Claim(
            "time",
            "4.6",
            "T-CNN classifies in nearly half a CNN's time.",
            AGAINST_OURS,
        ),
        f"With its matrices built once, it takes {span(ratios)} times as long as with "
        f"PyTorch's convolution, over three runs. {UNTIMED}",
        ratios.max() < 2 / 3,
    )
    expected = [*RIVALS["distances"], "plain CNN"]
    order = all_cases[expected].median().sort_values().index.tolist()
    yield observed(
        Claim(
            "order",
            "4.6",
            "SAX classifies soonest, then turning points, time-domain distance and the "
            "plain CNN.",
            AGAINST_OURS,
        ),
        f"Our versions come in the order {', '.join(order)}. That depends on how each "
        f"is written. {UNTIMED}",
        order == expected,
    )
    ratios = all_cases["plain CNN"] / few["plain CNN"]
    yield observed(
        Claim(
            "sooner",
            "4.6",
            "With more data, T-CNN and the CNN take less time to classify a series.",
            OURS,
        ),
        f"With sixteen times the training cases, our CNN takes {span(ratios)} times as "
        f"long, for it does the same sums. {UNTIMED}",
        ratios.max() < 0.9,
    )
