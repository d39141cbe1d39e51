"""From Hydra configs to a checked study: its settings and cells."""
