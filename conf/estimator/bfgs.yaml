# The paper's optimiser: R's BFGS on the raw parameters, with no scaling and no bounds.
_target_: hawkes_study.estimators.bfgs.Bfgs
tolerance: 1.49e-8 # relative change in the log-likelihood that counts as no progress
max_iterations: 200
