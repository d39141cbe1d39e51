# The bid-ask model driven only by whether the spread can narrow (section 4.2 of the paper).
defaults: [bid_ask, _self_]
variant: constant
