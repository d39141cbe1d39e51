# The model's own `fit` method, where it defines one. It ignores the start.
_target_: hawkes_study.estimators.own.Own
