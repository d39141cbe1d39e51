# Counts with a Gamma intensity in each window, which are negative binomial.
_target_: hawkes_study.baselines.mixed_poisson.MixedPoisson
window: 1
