name: table1
output: results/shipped/table1
seed: 0
replications: 500
paths_per_task: 500
success_threshold: 0.2
confidence: 0.95
parameter_sets:
  set1:
    mu: 0.08
    eta: 0.1
    alpha_s1: 4
    alpha_s2: 26
    alpha_m: 5
    alpha_w1: 11
    alpha_w2: 7
    beta: 50
    xi: 2.7
  set2:
    mu: 0.17
    eta: 0.14
    alpha_s1: 200
    alpha_s2: 250
    alpha_m: 150
    alpha_w1: 300
    alpha_w2: 330
    beta: 1200
    xi: 50
grid:
  parameter_set:
  - set1
  - set2
  sample_size:
  - 10000
  start:
  - data
  estimator:
  - profile
parts: {}
starts:
  data:
    _target_: hawkes_study.starts.data.Data
  paper:
    _target_: hawkes_study.starts.paper.Paper
    beta0: 100
  truth:
    _target_: hawkes_study.starts.truth.Truth
estimators:
  bfgs:
    _target_: hawkes_study.estimators.bfgs.Bfgs
    tolerance: 1.49e-08
    max_iterations: 200
  profile:
    _target_: hawkes_study.estimators.profile.Profile
models:
  bid_ask:
    _target_: hawkes_study.BidAskHawkes
    variant: relative
    level_scale: 100
    bid: 160.0
    ask: 160.02
    tick: 0.01
    jumps: geometric
    unit_jump_probability: 0.65
    method: exact
model:
  _target_: hawkes_study.BidAskHawkes
  variant: relative
  level_scale: 100
  bid: 160.0
  ask: 160.02
  tick: 0.01
  jumps: geometric
  unit_jump_probability: 0.65
  method: exact
cluster:
  _target_: hawkes_study.runner.local.local_cluster
  workers: null
