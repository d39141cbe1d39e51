# @package _global_
# The bid-ask model and the paper's two variants of it, each fitted to its own paths.
replications: 200

parameter_sets:
  common: {mu: 0.1, eta: 0.1, alpha_s1: 40, alpha_s2: 80, alpha_m: 60,
           alpha_w1: 150, alpha_w2: 200, beta: 400, xi: 60}

grid:
  variant: [relative, absolute, constant]
  sample_size: [10000]
