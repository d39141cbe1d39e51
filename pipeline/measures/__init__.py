"""Summaries of the raw estimates."""
