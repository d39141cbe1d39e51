# The best of several fits. Evaluations and time add up.
_target_: hawkes_study.starts.multistart.Multistart
around: data # any other start; its options are grid axes too
best_of: 8
points: sobol # or random
scatter: 10 # the largest factor on parameters which that start does not vary itself
