# The global maximum over non-negative parameters. It ignores the start.
_target_: hawkes_study.estimators.profile.Profile
