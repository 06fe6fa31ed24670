"""The papers' own comparisons. The sets, arms and seeds were fixed beforehand."""

from definitions.trial import amwdnet, bigru_fcn, fir_capsnet, more_seeds, tcnn

EXPERIMENTS = [
    experiment
    for plan in (tcnn, bigru_fcn, amwdnet, fir_capsnet, more_seeds)
    for experiment in plan.EXPERIMENTS
]
