"""The usual baselines beside a Hawkes model."""
