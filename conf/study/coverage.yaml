# @package _global_
# The coverage of three kinds of interval as the sample grows, for Table 1's first set.
replications: 500
parameter_sets:
  set1: {mu: 0.08, eta: 0.1, alpha_s1: 4, alpha_s2: 26, alpha_m: 5,
         alpha_w1: 11, alpha_w2: 7, beta: 50, xi: 2.7}
intervals: [wald, robust, profile]
grid:
  sample_size: [200, 500, 2000, 10000]
