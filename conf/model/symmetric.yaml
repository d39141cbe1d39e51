# Up and down moves of the mid-price, with tied parameters.
_target_: hawkes_study.SymmetricHawkes
scales: 1 # time scales of each excitation
bins: 1 # equal parts of the day, each with its own base rates
day_length: 19800 # seconds from 10:00 to 15:30
paths: 1 # independent paths in each replication, which are fitted together
method: branching # or exact, or thinning
