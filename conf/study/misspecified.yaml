# @package _global_
# Paths of the bid-ask model (Table 1's first set), fitted by it and by three wrong models.
replications: 200

parameter_sets:
  set1: {mu: 0.08, eta: 0.1, alpha_s1: 4, alpha_s2: 26, alpha_m: 5,
         alpha_w1: 11, alpha_w2: 7, beta: 50, xi: 2.7}

grid:
  sample_size: [10000]
  fit_model: [bid_ask, absolute, constant, classical]
