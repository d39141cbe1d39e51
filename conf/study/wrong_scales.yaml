# @package _global_
# The one-scale model, and the right one, fitted to paths with three time scales and to paths whose
# base rates are U-shaped over the day.
replications: 200

models:
  three_scale: {_target_: hawkes_study.BidAskHawkes, scales: 3}
  half_hourly: {_target_: hawkes_study.BidAskHawkes, bins: 11}

parameter_sets:
  # The rates are about those of AMZN. The branching ratio is 0.75, and each scale has a third of it.
  three_scales: {mu: 0.06, eta: 0.05, beta: [4000, 150, 1],
                 alpha_s1: [400, 15, 0.1], alpha_s2: [200, 7.5, 0.05], alpha_m: [400, 15, 0.1],
                 alpha_w1: [600, 22.5, 0.15], alpha_w2: [400, 15, 0.1], xi: [80, 3, 0.02]}
  # Table 1's first set, with the ends of the day 4.5 times as busy as its middle.
  u_shaped: {mu: &mu [0.18, 0.12, 0.08, 0.055, 0.045, 0.04, 0.045, 0.055, 0.08, 0.12, 0.18],
             eta: &eta [0.225, 0.15, 0.1, 0.07, 0.055, 0.05, 0.055, 0.07, 0.1, 0.15, 0.225],
             alpha_s1: 4, alpha_s2: 26, alpha_m: 5, alpha_w1: 11, alpha_w2: 7, beta: 50, xi: 2.7}
  # The same, with excitation that lasts a hundred times as long.
  u_shaped_slow: {mu: *mu, eta: *eta, alpha_s1: 0.04, alpha_s2: 0.26, alpha_m: 0.05,
                  alpha_w1: 0.11, alpha_w2: 0.07, beta: 0.5, xi: 0.027}

grid:
  duration: [19800]
parts:
  scales: {parameter_set: three_scales, scales: 3, fit_model: [bid_ask, three_scale]}
  time_of_day: {parameter_set: [u_shaped, u_shaped_slow], bins: 11, fit_model: [bid_ask, half_hourly]}
