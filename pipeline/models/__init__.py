"""Models: each names its parameters, checks them, simulates and fits."""
