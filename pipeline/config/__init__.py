"""Turns YAML files, overrides or a dict into a checked study. It alone knows Hydra."""
