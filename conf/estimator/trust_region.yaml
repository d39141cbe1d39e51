# SciPy's Newton steps in a trust region: trust-exact, or trust-constr where bounds remain.
_target_: hawkes_study.estimators.scipy_methods.TrustRegion
coordinates: log # or raw; log applies to parameters whose lower bound is 0
tolerance: 1.0e-6 # size of the gradient
max_iterations: 500
