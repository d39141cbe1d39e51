# The paper's start, with a log-uniform beta0 for each path.
_target_: hawkes_study.starts.drawn.LogUniform
beta0_low: 1
beta0_high: 100000
