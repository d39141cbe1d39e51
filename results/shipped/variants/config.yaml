name: variants
output: results/shipped/variants
seed: 0
replications: 200
paths_per_task: 500
time_limit: null
success_threshold: 0.2
confidence: 0.95
parameter_sets:
  common:
    mu: 0.1
    eta: 0.1
    alpha_s1: 40
    alpha_s2: 80
    alpha_m: 60
    alpha_w1: 150
    alpha_w2: 200
    beta: 400
    xi: 60
grid:
  variant:
  - relative
  - absolute
  - constant
  sample_size:
  - 10000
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
