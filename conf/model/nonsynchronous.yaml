# Returns that are seen only in periods with a trade.
_target_: hawkes_study.baselines.nonsynchronous.Nonsynchronous
