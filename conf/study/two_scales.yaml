# @package _global_
# Bias and coverage with two time scales, which lie far apart or close together.
replications: 500
model: {scales: 2}

# Each list has the fast scale and then the slow one. Both sets have the branching ratio 0.6.
parameter_sets:
  far_apart: {mu: 0.08, eta: 0.1, beta: [2000, 50],
              alpha_s1: [200, 5], alpha_s2: [200, 5], alpha_m: [200, 5],
              alpha_w1: [300, 7.5], alpha_w2: [200, 5], xi: [40, 1]}
  close: {mu: 0.08, eta: 0.1, beta: [200, 50],
          alpha_s1: [20, 5], alpha_s2: [20, 5], alpha_m: [20, 5],
          alpha_w1: [30, 7.5], alpha_w2: [20, 5], xi: [4, 1]}

intervals: [wald, robust]
grid:
  sample_size: [10000, 40000]
