# The maximum over non-negative parameters, which is global with one decay rate. It needs no start.
_target_: hawkes_study.estimators.profile.Profile
