"""Slow, obvious versions of what the product computes. They import no production code."""
