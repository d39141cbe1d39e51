"""Cuts a study into tasks, and says what a task computes."""
