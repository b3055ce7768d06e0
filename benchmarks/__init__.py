"""Speed, memory and load measurements. Run `python -m benchmarks`."""
