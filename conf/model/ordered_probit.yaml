# Categories of price change, from a latent regression.
_target_: hawkes_study.baselines.ordered_probit.OrderedProbit
regressors: 2
categories: 5
