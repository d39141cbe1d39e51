# Normal jumps on a clock that is a Gamma process.
_target_: hawkes_study.baselines.compound_cox.CompoundCox
horizon: 1 # the periods over which value_at_risk and dynamic_var measure a loss
level: 0.99 # their quantile
