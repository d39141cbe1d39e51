name: ibm
output: results/shipped/ibm
seed: 0
replications: 500
paths_per_task: 500
time_limit: null
success_threshold: 0.2
confidence: 0.95
parameter_sets:
  '2018-01-02':
    mu: 0.067
    eta: 0.0693
    alpha_s1: 96.32
    alpha_s2: 193.2
    alpha_m: 219.5
    alpha_w1: 271.6
    alpha_w2: 459.6
    beta: 991.1
    xi: 61.44
  '2018-01-03':
    mu: 0.1004
    eta: 0.1184
    alpha_s1: 69.34
    alpha_s2: 192.6
    alpha_m: 173.5
    alpha_w1: 210.1
    alpha_w2: 381.2
    beta: 707
    xi: 71.82
  '2018-01-04':
    mu: 0.0787
    eta: 0.1165
    alpha_s1: 66.79
    alpha_s2: 158.3
    alpha_m: 193.5
    alpha_w1: 201.4
    alpha_w2: 479
    beta: 718.3
    xi: 89.27
  '2018-01-05':
    mu: 0.0736
    eta: 0.0758
    alpha_s1: 63.81
    alpha_s2: 185
    alpha_m: 142.2
    alpha_w1: 126.2
    alpha_w2: 371.6
    beta: 739.4
    xi: 48.41
  '2018-01-08':
    mu: 0.0757
    eta: 0.0886
    alpha_s1: 69.77
    alpha_s2: 150.3
    alpha_m: 158.9
    alpha_w1: 157.6
    alpha_w2: 395.6
    beta: 699
    xi: 47.31
  '2018-01-09':
    mu: 0.0768
    eta: 0.0911
    alpha_s1: 50.7
    alpha_s2: 178.1
    alpha_m: 169.1
    alpha_w1: 174.7
    alpha_w2: 514.5
    beta: 881.1
    xi: 71.06
  '2018-01-10':
    mu: 0.0447
    eta: 0.0369
    alpha_s1: 71.22
    alpha_s2: 201.6
    alpha_m: 119.3
    alpha_w1: 135.6
    alpha_w2: 281.6
    beta: 831.4
    xi: 43.54
  '2018-01-11':
    mu: 0.0513
    eta: 0.0635
    alpha_s1: 50.83
    alpha_s2: 190.2
    alpha_m: 150.2
    alpha_w1: 160.2
    alpha_w2: 344.6
    beta: 683.5
    xi: 60.97
  '2018-01-12':
    mu: 0.0625
    eta: 0.0669
    alpha_s1: 64.45
    alpha_s2: 139.4
    alpha_m: 137.8
    alpha_w1: 166.9
    alpha_w2: 362
    beta: 595
    xi: 54.68
  '2018-01-16':
    mu: 0.1099
    eta: 0.1124
    alpha_s1: 51.86
    alpha_s2: 113.7
    alpha_m: 150.6
    alpha_w1: 142.8
    alpha_w2: 265.1
    beta: 576
    xi: 42.94
  '2018-01-17':
    mu: 0.1051
    eta: 0.0931
    alpha_s1: 55.83
    alpha_s2: 110.5
    alpha_m: 135.9
    alpha_w1: 141.3
    alpha_w2: 256.4
    beta: 541.7
    xi: 40.56
  '2018-01-18':
    mu: 0.1211
    eta: 0.135
    alpha_s1: 97.3
    alpha_s2: 166.6
    alpha_m: 159.9
    alpha_w1: 186.7
    alpha_w2: 386.7
    beta: 750.5
    xi: 55.04
  '2018-01-19':
    mu: 0.1791
    eta: 0.1977
    alpha_s1: 124.8
    alpha_s2: 251.1
    alpha_m: 331.5
    alpha_w1: 334.2
    alpha_w2: 466.9
    beta: 1091
    xi: 97.98
  '2018-01-22':
    mu: 0.0835
    eta: 0.1042
    alpha_s1: 80.68
    alpha_s2: 276.9
    alpha_m: 342.1
    alpha_w1: 280.2
    alpha_w2: 529.5
    beta: 1098
    xi: 94.9
  '2018-01-23':
    mu: 0.0781
    eta: 0.0645
    alpha_s1: 72.98
    alpha_s2: 173.7
    alpha_m: 139.6
    alpha_w1: 141.8
    alpha_w2: 264.7
    beta: 760
    xi: 37.03
  '2018-01-24':
    mu: 0.0736
    eta: 0.0621
    alpha_s1: 12.04
    alpha_s2: 20.31
    alpha_m: 36.15
    alpha_w1: 19.56
    alpha_w2: 37.39
    beta: 99.01
    xi: 4.355
  '2018-01-25':
    mu: 0.0544
    eta: 0.0565
    alpha_s1: 5.861
    alpha_s2: 15.96
    alpha_m: 33.48
    alpha_w1: 12.35
    alpha_w2: 27.12
    beta: 79.13
    xi: 3.944
  '2018-01-26':
    mu: 0.0534
    eta: 0.0407
    alpha_s1: 35.69
    alpha_s2: 117.1
    alpha_m: 104.9
    alpha_w1: 81.64
    alpha_w2: 247.1
    beta: 550.5
    xi: 39.55
  '2018-01-29':
    mu: 0.046
    eta: 0.0519
    alpha_s1: 4.861
    alpha_s2: 15.46
    alpha_m: 31.3
    alpha_w1: 8.93
    alpha_w2: 20.29
    beta: 68.35
    xi: 2.682
  '2018-01-30':
    mu: 0.0567
    eta: 0.0575
    alpha_s1: 8.437
    alpha_s2: 22.42
    alpha_m: 34.29
    alpha_w1: 14.94
    alpha_w2: 35.35
    beta: 90.93
    xi: 5.069
  '2018-01-31':
    mu: 0.0839
    eta: 0.0453
    alpha_s1: 70.94
    alpha_s2: 146.2
    alpha_m: 98.07
    alpha_w1: 94.21
    alpha_w2: 253.4
    beta: 649.5
    xi: 32.98
grid:
  duration:
  - 19800
  start:
  - data
  estimator:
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
