# @package _global_
# Figure 4 of Lee and Seo: how often a fit succeeds, against the beta0 that it starts from.
replications: 500

# The text says eta = 0, but the published curves need a positive eta. See figure4_eta0.
parameter_sets:
  figure4: {mu: 0.1, eta: 0.1, alpha_s1: beta / 4, alpha_s2: beta / 4, alpha_m: beta / 4,
            alpha_w1: beta / 4, alpha_w2: beta / 4, xi: beta / 10}

grid:
  parameter_set: [figure4]
  beta: [400, 1600]
  sample_size: [5000, 10000]
  start: [paper]
  beta0: [20, 50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 1000,
          1100, 1200, 1300, 1400, 1500, 1600, 1700, 1800, 1900, 2000]
  estimator: [bfgs, profile]
