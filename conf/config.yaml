# The defaults of every study. docs/configuration.md explains each key.
defaults:
  - _self_
  - model: bid_ask
  - cluster: local
  - study: laptop

name: null # by default, the name of the study's file
output: results/${name}
seed: 0
replications: 500
paths_per_task: 500 # the most replications in one task, which is the unit of a worker's work
time_limit: null # seconds for one simulation, fit or statistic; by default far above the usual time
success_threshold: 0.2 # a fit succeeds if its root mean square relative error is under this
confidence: 0.95 # the level of intervals; tests are at 1 less this

parameter_sets: {} # true parameters, by name
grid: {} # axes, all crossed
parts: {} # several grids in one study; `grid` applies to each

restrictions: {} # equalities by name, for grid.restriction
tests: {} # hypotheses by name
intervals: [] # any of wald, robust, profile and bootstrap
bootstrap_draws: 199 # of each bootstrap test or interval
statistics: {} # your own functions of each path and its fit, by name
# Definitions by name, for a grid to use beside the files of the config groups.
starts: {}
estimators: {}
models: {}
