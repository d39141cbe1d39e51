# @package _global_
# Table 1 of Lee and Seo: the bias and standard deviation of the estimator.
replications: 500

parameter_sets:
  set1: {mu: 0.08, eta: 0.1, alpha_s1: 4, alpha_s2: 26, alpha_m: 5,
         alpha_w1: 11, alpha_w2: 7, beta: 50, xi: 2.7}
  set2: {mu: 0.17, eta: 0.14, alpha_s1: 200, alpha_s2: 250, alpha_m: 150,
         alpha_w1: 300, alpha_w2: 330, beta: 1200, xi: 50}

grid:
  parameter_set: [set1, set2]
  sample_size: [10000]
  start: [data]
  estimator: [profile]
