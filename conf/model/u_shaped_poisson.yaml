# Events at a rate that is high at each day's open and close.
_target_: hawkes_study.baselines.poisson.UShapedPoisson
day: 23400 # seconds of trading
