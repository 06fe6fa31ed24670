"""The papers' own comparisons. The sets, arms and seeds were fixed beforehand."""

from definitions.trial import bigru_fcn, fir_capsnet, tcnn

EXPERIMENTS = tcnn.EXPERIMENTS + bigru_fcn.EXPERIMENTS + fir_capsnet.EXPERIMENTS
