# @package _global_
# The size and power of two tests, near Table 1's first set. Both hypotheses hold in `both_hold`.
replications: 500
parameter_sets:
  both_hold: {mu: 0.08, eta: 0.1, alpha_s1: 4, alpha_s2: 26, alpha_m: 5,
              alpha_w1: 9, alpha_w2: 9, beta: 50, xi: 0}
tests:
  symmetric: {hypothesis: alpha_w1 = alpha_w2, methods: [wald, robust, lr]}
  no_reset: {hypothesis: xi = 0, methods: [wald, robust, lr]}
grid:
  sample_size: [10000]
parts:
  asymmetry: {alpha_w1: [9, 9.5, 10, 10.5, 11, 12]}
  reset: {xi: [0, 0.02, 0.05, 0.1, 0.2]}
