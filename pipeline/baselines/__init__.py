"""The usual baselines beside a Hawkes model, built on the public model interface alone."""
