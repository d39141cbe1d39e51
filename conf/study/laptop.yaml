# @package _global_
# A reduced Table 1 and Figure 4, for a first run on two cores.
replications: 100

parameter_sets:
  set1: {mu: 0.08, eta: 0.1, alpha_s1: 4, alpha_s2: 26, alpha_m: 5,
         alpha_w1: 11, alpha_w2: 7, beta: 50, xi: 2.7}
  set2: {mu: 0.17, eta: 0.14, alpha_s1: 200, alpha_s2: 250, alpha_m: 150,
         alpha_w1: 300, alpha_w2: 330, beta: 1200, xi: 50}
  figure4: {mu: 0.1, eta: 0.1, alpha_s1: beta / 4, alpha_s2: beta / 4, alpha_m: beta / 4,
            alpha_w1: beta / 4, alpha_w2: beta / 4, xi: beta / 10}

parts:
  table1:
    parameter_set: [set1, set2]
    sample_size: [10000]
    start: [data]
    estimator: [profile]
  figure4:
    parameter_set: [figure4]
    beta: [400, 1600]
    sample_size: [5000, 10000]
    start: [paper]
    beta0: [20, 200, 500, 800, 1100, 1400, 1700, 2000]
    estimator: [bfgs, profile]
