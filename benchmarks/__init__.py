"""Timings beside baselines and peers. Run `python -m benchmarks` on an idle machine."""
