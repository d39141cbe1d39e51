"""The result store. Only this package knows zarr."""
