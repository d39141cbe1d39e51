# Lee and Seo's model of the best bid and ask (their Definition 1).
_target_: hawkes_study.BidAskHawkes
variant: relative # or absolute, or constant
extension: null # or one of the paper's extended models: I, II, III, IV or V
scales: 1 # time scales of each excitation
bins: 1 # equal parts of the day, each with its own base rates
day_length: 19800 # seconds from 10:00 to 15:30
paths: 1 # independent paths in each replication, which are fitted together
level_scale: 100 # level = level_scale * (ticks above the minimum spread) / mid-price
bid: 160.00 # the opening quote
ask: 160.02
tick: 0.01
jumps: geometric # or unit, or histograms: {ask_up: [7, 2, 1], ask_down: ..., ...}
unit_jump_probability: 0.65 # the chance that a geometric jump is one tick
method: exact # or thinning
