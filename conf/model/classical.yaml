# The classical Hawkes process, with exponential kernels.
_target_: hawkes_study.ClassicalHawkes
dimension: 4 # event types
decay: shared # or a rate for each source, target or pair
shared_mu: false # true gives all types one base rate
scales: 1 # time scales of each excitation
bins: 1 # equal parts of the day, each with its own base rates
day_length: 19800 # seconds from 10:00 to 15:30
paths: 1 # independent paths in each replication, which are fitted together
method: branching # or exact, or thinning
