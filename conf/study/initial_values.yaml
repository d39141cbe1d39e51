# @package _global_
# Which start and which optimiser find the maximum, and at what cost.
replications: 100

parameter_sets:
  figure4: {mu: 0.1, eta: 0.1, alpha_s1: beta / 4, alpha_s2: beta / 4, alpha_m: beta / 4,
            alpha_w1: beta / 4, alpha_w2: beta / 4, xi: beta / 10}

starts:
  best_of_4: {_target_: hawkes_study.starts.multistart.Multistart, around: paper, best_of: 4}

grid:
  beta: [400, 1600]
  sample_size: [2000]

parts:
  beta0:
    start: [paper]
    beta0: {from: 1, to: 1e5, count: 6, scale: log}
    estimator: [profile, bfgs, lbfgsb, nelder_mead, trust_region]
  raw:
    start: [paper]
    beta0: {from: 1, to: 1e5, count: 6, scale: log}
    estimator: [lbfgsb]
    coordinates: [raw]
  best_of_4:
    start: [best_of_4]
    beta0: {from: 1, to: 1e5, count: 6, scale: log}
    estimator: [bfgs, lbfgsb]
  other_starts:
    start: [data, truth, perturbed, fixed, uniform, log_uniform]
    estimator: [bfgs, lbfgsb, nelder_mead, trust_region]
