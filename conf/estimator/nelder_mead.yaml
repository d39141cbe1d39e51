# SciPy's Nelder-Mead simplex, which needs no derivatives.
_target_: hawkes_study.estimators.scipy_methods.NelderMead
coordinates: log # or raw; log applies to parameters whose lower bound is 0
tolerance: 1.0e-6 # spread of the log-likelihood over the simplex
max_iterations: 5000
