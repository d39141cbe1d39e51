# @package _global_
# How the error of the exact estimator falls with the number of events, for Table 1's parameters.
defaults:
  - table1
  - _self_

replications: 1000

grid:
  sample_size: [500, 1000, 2000, 5000, 10000, 20000, 50000, 100000]
