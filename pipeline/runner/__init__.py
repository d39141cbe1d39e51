"""Tasks, and running them. Only this package knows Dask."""
