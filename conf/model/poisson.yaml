# Events at a constant rate.
_target_: hawkes_study.baselines.poisson.Poisson
