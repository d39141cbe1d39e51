# Lee and Seo's model of the best bid and ask (their Definition 1).
_target_: hawkes_study.BidAskHawkes
variant: relative
level_scale: 100 # level = level_scale * (ticks above the minimum spread) / mid-price
bid: 160.00 # the opening quote
ask: 160.02
tick: 0.01
jumps: geometric # or unit, or histograms: {ask_up: [7, 2, 1], ask_down: ..., ...}
unit_jump_probability: 0.65 # of geometric jumps
method: exact # or thinning
