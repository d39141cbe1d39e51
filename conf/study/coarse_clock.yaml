# @package _global_
# The bias from rounding Table 1's paths to a coarser clock, from 0.1 to 100 ms.
defaults:
  - table1
  - _self_
replications: 200
grid:
  resolution: [0, 0.0001, 0.001, 0.01, 0.1]
