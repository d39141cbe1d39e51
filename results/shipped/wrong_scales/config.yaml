name: wrong_scales
output: results/shipped/wrong_scales
seed: 0
replications: 200
paths_per_task: 500
time_limit: null
success_threshold: 0.2
confidence: 0.95
parameter_sets:
  three_scales:
    mu: 0.06
    eta: 0.05
    beta:
    - 4000
    - 150
    - 1
    alpha_s1:
    - 400
    - 15
    - 0.1
    alpha_s2:
    - 200
    - 7.5
    - 0.05
    alpha_m:
    - 400
    - 15
    - 0.1
    alpha_w1:
    - 600
    - 22.5
    - 0.15
    alpha_w2:
    - 400
    - 15
    - 0.1
    xi:
    - 80
    - 3
    - 0.02
  u_shaped:
    mu:
    - 0.18
    - 0.12
    - 0.08
    - 0.055
    - 0.045
    - 0.04
    - 0.045
    - 0.055
    - 0.08
    - 0.12
    - 0.18
    eta:
    - 0.225
    - 0.15
    - 0.1
    - 0.07
    - 0.055
    - 0.05
    - 0.055
    - 0.07
    - 0.1
    - 0.15
    - 0.225
    alpha_s1: 4
    alpha_s2: 26
    alpha_m: 5
    alpha_w1: 11
    alpha_w2: 7
    beta: 50
    xi: 2.7
  u_shaped_slow:
    mu:
    - 0.18
    - 0.12
    - 0.08
    - 0.055
    - 0.045
    - 0.04
    - 0.045
    - 0.055
    - 0.08
    - 0.12
    - 0.18
    eta:
    - 0.225
    - 0.15
    - 0.1
    - 0.07
    - 0.055
    - 0.05
    - 0.055
    - 0.07
    - 0.1
    - 0.15
    - 0.225
    alpha_s1: 0.04
    alpha_s2: 0.26
    alpha_m: 0.05
    alpha_w1: 0.11
    alpha_w2: 0.07
    beta: 0.5
    xi: 0.027
grid:
  duration:
  - 19800
parts:
  scales:
    parameter_set: three_scales
    scales: 3
    fit_model:
    - bid_ask
    - three_scale
  time_of_day:
    parameter_set:
    - u_shaped
    - u_shaped_slow
    bins: 11
    fit_model:
    - bid_ask
    - half_hourly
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
  three_scale:
    _target_: hawkes_study.BidAskHawkes
    scales: 3
  half_hourly:
    _target_: hawkes_study.BidAskHawkes
    bins: 11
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
