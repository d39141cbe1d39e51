# Normal jumps on a clock that is a Gamma process.
_target_: hawkes_study.baselines.compound_cox.CompoundCox
horizon: 1 # of the loss quantiles, in periods
level: 0.99
