# A price change as change x direction x size, each logistic in its own lag.
_target_: hawkes_study.baselines.decomposition.Decomposition
