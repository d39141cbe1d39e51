"""What a fit says beyond its estimates: errors, tests and intervals. See docs/inference.md."""
