"""Starts Dask clusters, and maps a function over inputs on one. It knows nothing of studies."""
