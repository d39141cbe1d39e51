# SciPy's L-BFGS-B, within the model's bounds.
_target_: hawkes_study.estimators.scipy_methods.Lbfgsb
coordinates: log # or raw; log applies to parameters whose lower bound is 0
tolerance: 1.0e-12 # relative change in the log-likelihood in an iteration
max_iterations: 1000
