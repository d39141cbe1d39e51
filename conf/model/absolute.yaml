# The bid-ask model driven by the spread in ticks (section 4.3 of the paper).
defaults: [bid_ask, _self_]
variant: absolute
