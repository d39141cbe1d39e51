"""The table that describes a Hawkes model, and all that follows from it without a path's prices."""
