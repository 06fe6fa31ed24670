"""The claims of Chen et al. (2023)."""

from collections.abc import Iterator

import pandas as pd
from definitions.sources import ACTIVITIES
from definitions.trial.fir_capsnet import IMAGES

import tscbook as tb
from ledger.evidence import Lead, closest, over_cases, over_sets, runs
from ledger.rows import (
    ABOUT,
    Claim,
    Row,
    gain,
    in_words,
    no_difference,
    observed,
    share,
    slight_gain,
    untested,
)
from tscbook.evaluation.effects import mean_lead

OURS, CNN = "FIR-Capsnet", "Fusion-CNN"
VARIANT = "data, architecture, training"
AGAINST_OURS = f"{VARIANT}, rival"


def claims() -> Iterator[Row]:
    archive = runs("fir_capsnet_ablation")
    yield from rivals(archive)
    yield from activities()
    yield from settings()
    yield untested(
        Claim("seven", "3.7", "Caps-LSTM helps on six of seven chosen sets."),
        "Our copy names only the seventh, Earthquakes.",
    )
    yield untested(
        Claim(
            "lying", "3.6", "In standing, the next most capsules are routed to lying."
        ),
        "We counted only the capsules that go to the true class.",
    )
    yield untested(
        Claim("every-size", "3.5", "Fusing the images is best at every size."),
        "We ran the single images at size 32 only.",
    )
    yield gain(
        Claim(
            "importance",
            "4",
            "Fusing the segments' importance into the image would help. (The paper "
            "proposes this as future work, and the design is ours.)",
            VARIANT,
            ours=True,
        ),
        "On the archive, with our weights against without",
        over_sets(archive, "with importance", OURS),
    )


def rivals(archive: pd.DataFrame) -> Iterator[Row]:
    yield gain(
        Claim(
            "cnn", "3.4.1", "FIR-Capsnet beats Fusion-CNN by 7.3 points.", AGAINST_OURS
        ),
        "On the archive",
        over_sets(archive, OURS, CNN),
        ABOUT * 0.073,
    )
    # The paper gives a range, and says that its top is against the Gram image.
    stated = {"by 2.9 points": ABOUT * 0.029, "by 1.9 to 2.9 points": 0.019}
    for image in IMAGES:
        size = "by 2.9 points" if image.startswith("Gram") else "by 1.9 to 2.9 points"
        claim = f"The three fused images beat the {image} {size}."
        yield gain(
            Claim(image.split()[0].lower(), "3.4.1", claim, VARIANT),
            "On the archive",
            over_sets(archive, OURS, image),
            stated[size],
        )
    five = tb.score_table(archive)[[OURS, *IMAGES, CNN]]
    ranking = tb.rank_methods(five)
    ranks = five.rank(axis=1, ascending=False)
    gaps = {name: ranks[name] - ranks[OURS] for name in ("Gram image alone", CNN)}
    yield observed(
        Claim(
            "nemenyi",
            "3.4.1",
            "Nemenyi's test separates FIR-Capsnet from the Gram image alone and from "
            "Fusion-CNN.",
            AGAINST_OURS,
        ),
        "On {} sets, where the paper has 30, its leads in mean rank are {:.2f} and "
        "{:.2f}, and the test needs {:.2f}.".format(
            len(five), *(g.mean() for g in gaps.values()), ranking.critical_difference
        ).replace(" -", " −"),
        min(g.mean() for g in gaps.values()) > ranking.critical_difference,
    )
    classes = archive.groupby("dataset").n_classes.first()
    measures = {
        "variance": five.var(),
        "mean rank": ranks.mean(),
        "MPCE": tb.mpce(five, classes),
    }
    places = {name: int(each.rank()[OURS]) for name, each in measures.items()}
    claim = "FIR-Capsnet is the best of the five by variance, mean rank and MPCE."
    yield observed(
        Claim("measures", "3.4.1, 4", claim, AGAINST_OURS),
        "On the archive, its places are {}, {} and {}.".format(*places.values()),
        max(places.values()) == 1,
    )
    yield share(
        Claim(
            "wins",
            "3.4.1",
            "FIR-Capsnet is the best of the five methods on 15 of 30 sets.",
            AGAINST_OURS,
        ),
        "On the archive, counting ties",
        five[OURS] >= five.max(axis=1),
        15 / 30,
    )


def activities() -> Iterator[Row]:
    vectors, ran = runs("fir_capsnet_vectors"), "On our feature vectors, of new people"
    yield gain(
        Claim(
            "cnn-activities",
            "3.4.2",
            "FIR-Capsnet beats Fusion-CNN by 7.2 points on the activities.",
            AGAINST_OURS,
        ),
        ran,
        over_cases(vectors, OURS, CNN),
        ABOUT * 0.072,
    )
    best, lead = closest({image: over_cases(vectors, OURS, image) for image in IMAGES})
    yield gain(
        Claim(
            "fusion-activities",
            "3.4.2",
            "The fused images beat each single image on the activities.",
            VARIANT,
        ),
        f"{ran}, against the best, the {best}",
        lead,
    )
    still = [sorted(ACTIVITIES).index(name) for name in ("STANDING", "LAYING")]
    yield gain(
        Claim(
            "still",
            "3.4.2",
            "The Markov field alone beats the fused images on standing and lying.",
            VARIANT,
        ),
        f"{ran}, in the recall of those two",
        over_cases(vectors, "Markov field alone", OURS, still),
    )
    routed = vectors[vectors.method == OURS].routed.to_numpy()
    yield gain(
        Claim(
            "routed",
            "3.6",
            "With two iterations, most capsules are routed to the true class.",
            VARIANT,
        ),
        f"On our feature vectors, {routed.mean():.0%} give their largest share to it. "
        "Beyond half",
        Lead(mean_lead(routed - 0.5), len(routed), "seeds"),
    )


def settings() -> Iterator[Row]:
    archive = runs(
        "fir_capsnet_ablation", "fir_capsnet_sizes", "fir_capsnet_more_seeds"
    )
    sizes = {32: OURS, 64: "size 64"}
    leads = {size: over_sets(archive, "size 48", arm) for size, arm in sizes.items()}
    nearer, further = sorted(leads, key=lambda size: leads[size].effect.size)
    yield slight_gain(
        Claim("size", "3.5", "Size 48 is better than 32 or 64, slightly.", VARIANT),
        f"On the archive, against the better, size {nearer}",
        leads[nearer],
    ).adding(in_words(f"Against size {further}", leads[further]))
    yield gain(
        Claim("caps-lstm", "3.7", "Caps-LSTM raises accuracy.", VARIANT),
        "On the archive, with it against without",
        over_sets(archive, OURS, "no Caps-LSTM"),
    )
    depths = "depth 2", "depth 3"
    best, lead = closest({depth: over_sets(archive, OURS, depth) for depth in depths})
    yield gain(
        Claim("depth", "3.7", "One layer of Caps-LSTM beats two or three.", VARIANT),
        f"On the archive, against the better, {best}",
        lead,
    )
    yield gain(
        Claim("fimr", "3.8", "FIR-Capsnet beats FIMR-Capsnet.", AGAINST_OURS),
        "On the archive, against our reconstruction",
        over_sets(archive, OURS, "FIMR-Capsnet"),
    )
    yield no_difference(
        Claim(
            "iterations",
            "3.6, 3.8",
            "Beyond two, the number of routing iterations hardly affects accuracy.",
            VARIANT,
        ),
        "On the archive, four against two",
        over_sets(archive, "4 iterations", OURS),
    )
