# The same point for every path.
_target_: hawkes_study.starts.fixed.Fixed
point: 1 # one number for all parameters, or each by name: {mu: 0.1, beta: 100, ...}
