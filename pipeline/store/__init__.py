"""Keeps the declared variables of a study in zarr. It knows no model."""
