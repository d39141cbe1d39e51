# The classical Hawkes process, with an exponential kernel and one decay rate.
_target_: hawkes_study.ClassicalHawkes
dimension: 4
method: branching # or exact, or thinning
