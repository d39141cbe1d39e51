# @package _global_
# A classical Hawkes process of two types, moderately excited and nearly critical.
defaults:
  - override /model: classical

replications: 200
model: {dimension: 2}

# alpha[i][j] is the effect of type j on type i.
parameter_sets:
  moderate: {mu: [0.1, 0.2], alpha: [[120, 60], [90, 150]], beta: 400}
  nearly_critical: {mu: [0.1, 0.2], alpha: [[240, 120], [140, 220]], beta: 400}

grid:
  sample_size: [10000]
