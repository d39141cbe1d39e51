"""Hydra configs, and the published values that studies are compared with."""
