# Up and down moves of the mid-price, with tied parameters.
_target_: hawkes_study.SymmetricHawkes
method: branching # or exact, or thinning
