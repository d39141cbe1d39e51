name: figure4
output: results/shipped/figure4
seed: 0
replications: 500
paths_per_task: 500
success_threshold: 0.2
confidence: 0.95
parameter_sets:
  figure4:
    mu: 0.1
    eta: 0.1
    alpha_s1: beta / 4
    alpha_s2: beta / 4
    alpha_m: beta / 4
    alpha_w1: beta / 4
    alpha_w2: beta / 4
    xi: beta / 10
grid:
  parameter_set:
  - figure4
  beta:
  - 400
  - 1600
  sample_size:
  - 5000
  - 10000
  start:
  - paper
  beta0:
  - 20
  - 50
  - 100
  - 200
  - 300
  - 400
  - 500
  - 600
  - 700
  - 800
  - 900
  - 1000
  - 1100
  - 1200
  - 1300
  - 1400
  - 1500
  - 1600
  - 1700
  - 1800
  - 1900
  - 2000
  estimator:
  - bfgs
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
