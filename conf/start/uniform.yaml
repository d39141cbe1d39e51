# The paper's start, with a uniform beta0 for each path.
_target_: hawkes_study.starts.drawn.Uniform
beta0_low: 1
beta0_high: 100000
