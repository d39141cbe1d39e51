# The classical Hawkes process, with exponential kernels.
_target_: hawkes_study.ClassicalHawkes
dimension: 4
decay: shared # or a rate for each source, target or pair
shared_mu: false
scales: 1 # time scales of each excitation
bins: 1 # of the day, each with its own base rates
day_length: 19800
paths: 1 # independent ones in each replication, which are fitted together
method: branching # or exact, or thinning
