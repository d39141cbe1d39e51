# @package _global_
# The bias and coverage of one baseline. model=NAME selects it, and its parameter set.
defaults:
  - override /model: poisson
  - _self_

name: baselines_${hydra:runtime.choices.model}
replications: 500

parameter_sets:
  poisson: {rate: 0.5}
  u_shaped_poisson: {opening: 0.012, midday: 0.002, closing: 0.008}
  mixed_poisson: {shape: 2, rate: 0.5}
  compound_cox: {shape: 2, rate: 0.1, jump_variance: 0.04}
  nonsynchronous: {mu: 0.5, variance: 1, no_trade: 0.3}
  ordered_probit: {slope_1: 0.8, slope_2: -0.5,
                   threshold_1: -1.5, threshold_2: -0.6, threshold_3: 0.6, threshold_4: 1.5}
  decomposition: {change_0: -0.8, change_1: 1.0, direction_0: 0.3, direction_1: -1.2,
                  up_size_0: 1.0, up_size_1: 0.3, down_size_0: 0.8, down_size_1: 0.4}

grid:
  parameter_set: ${hydra:runtime.choices.model}
  sample_size: [1000, 10000]
