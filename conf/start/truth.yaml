# The true parameters, which no real user has.
_target_: hawkes_study.starts.truth.Truth
