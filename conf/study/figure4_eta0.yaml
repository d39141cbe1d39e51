# @package _global_
# Figure 4 with the eta = 0 that the paper's text gives.
defaults:
  - figure4
  - _self_

parameter_sets:
  figure4: {eta: 0}
