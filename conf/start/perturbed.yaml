# Each true value times its own factor, log-uniform from 1 / factor to factor.
_target_: hawkes_study.starts.perturbed.Perturbed
factor: 2
