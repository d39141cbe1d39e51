"""How the `profile` estimator finds the maximum of a Hawkes likelihood, with no start."""
