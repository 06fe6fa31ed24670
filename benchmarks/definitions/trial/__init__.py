"""The papers' own comparisons. The sets, arms and seeds were fixed beforehand."""

from definitions.trial import amwdnet, bigru_fcn, fir_capsnet, second_round, tcnn

EXPERIMENTS = [
    experiment
    for plan in (tcnn, bigru_fcn, amwdnet, fir_capsnet, second_round)
    for experiment in plan.EXPERIMENTS
]
