"""The papers' own comparisons. The sets, arms and seeds were fixed beforehand."""

from definitions.trial import amwdnet, bigru_fcn, fir_capsnet, tcnn

EXPERIMENTS = [
    experiment
    for paper in (tcnn, bigru_fcn, amwdnet, fir_capsnet)
    for experiment in paper.EXPERIMENTS
]
