name: figure4
output: results/shipped/figure4
seed: 0
replications: 500
paths_per_task: 500
time_limit: null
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
restrictions: {}
tests: {}
intervals: []
bootstrap_draws: 199
statistics: {}
starts:
  data:
    _target_: hawkes_study.starts.data.Data
  fixed:
    _target_: hawkes_study.starts.fixed.Fixed
    point: 1
  log_uniform:
    _target_: hawkes_study.starts.drawn.LogUniform
    beta0_low: 1
    beta0_high: 100000
  multistart:
    _target_: hawkes_study.starts.multistart.Multistart
    around: data
    best_of: 8
    points: sobol
    scatter: 10
  paper:
    _target_: hawkes_study.starts.paper.Paper
    beta0: 100
  perturbed:
    _target_: hawkes_study.starts.perturbed.Perturbed
    factor: 2
  truth:
    _target_: hawkes_study.starts.truth.Truth
  uniform:
    _target_: hawkes_study.starts.drawn.Uniform
    beta0_low: 1
    beta0_high: 100000
estimators:
  bfgs:
    _target_: hawkes_study.estimators.bfgs.Bfgs
    tolerance: 1.49e-08
    max_iterations: 200
  lbfgsb:
    _target_: hawkes_study.estimators.scipy_methods.Lbfgsb
    coordinates: log
    tolerance: 1.0e-12
    max_iterations: 1000
  nelder_mead:
    _target_: hawkes_study.estimators.scipy_methods.NelderMead
    coordinates: log
    tolerance: 1.0e-06
    max_iterations: 5000
  own:
    _target_: hawkes_study.estimators.own.Own
  profile:
    _target_: hawkes_study.estimators.profile.Profile
  trust_region:
    _target_: hawkes_study.estimators.scipy_methods.TrustRegion
    coordinates: log
    tolerance: 1.0e-06
    max_iterations: 500
models:
  absolute:
    _target_: hawkes_study.BidAskHawkes
    variant: absolute
    extension: null
    scales: 1
    bins: 1
    day_length: 19800
    paths: 1
    level_scale: 100
    bid: 160.0
    ask: 160.02
    tick: 0.01
    jumps: geometric
    unit_jump_probability: 0.65
    method: exact
  basic:
    _target_: hawkes_study.ClassicalHawkes
    dimension: 4
    decay: shared
    shared_mu: true
    scales: 1
    bins: 1
    day_length: 19800
    paths: 1
    method: branching
  bid_ask:
    _target_: hawkes_study.BidAskHawkes
    variant: relative
    extension: null
    scales: 1
    bins: 1
    day_length: 19800
    paths: 1
    level_scale: 100
    bid: 160.0
    ask: 160.02
    tick: 0.01
    jumps: geometric
    unit_jump_probability: 0.65
    method: exact
  classical:
    _target_: hawkes_study.ClassicalHawkes
    dimension: 4
    decay: shared
    shared_mu: false
    scales: 1
    bins: 1
    day_length: 19800
    paths: 1
    method: branching
  compound_cox:
    _target_: hawkes_study.baselines.compound_cox.CompoundCox
    horizon: 1
    level: 0.99
  constant:
    _target_: hawkes_study.BidAskHawkes
    variant: constant
    extension: null
    scales: 1
    bins: 1
    day_length: 19800
    paths: 1
    level_scale: 100
    bid: 160.0
    ask: 160.02
    tick: 0.01
    jumps: geometric
    unit_jump_probability: 0.65
    method: exact
  decomposition:
    _target_: hawkes_study.baselines.decomposition.Decomposition
  mixed_poisson:
    _target_: hawkes_study.baselines.mixed_poisson.MixedPoisson
    window: 1
  nonsynchronous:
    _target_: hawkes_study.baselines.nonsynchronous.Nonsynchronous
  ordered_probit:
    _target_: hawkes_study.baselines.ordered_probit.OrderedProbit
    regressors: 2
    categories: 5
  poisson:
    _target_: hawkes_study.baselines.poisson.Poisson
  symmetric:
    _target_: hawkes_study.SymmetricHawkes
    scales: 1
    bins: 1
    day_length: 19800
    paths: 1
    method: branching
  u_shaped_poisson:
    _target_: hawkes_study.baselines.poisson.UShapedPoisson
    day: 23400
model:
  _target_: hawkes_study.BidAskHawkes
  variant: relative
  extension: null
  scales: 1
  bins: 1
  day_length: 19800
  paths: 1
  level_scale: 100
  bid: 160.0
  ask: 160.02
  tick: 0.01
  jumps: geometric
  unit_jump_probability: 0.65
  method: exact
cluster:
  _target_: hawkes_study.cluster.local.Local
  workers: null
  memory: null
  dashboard: false
