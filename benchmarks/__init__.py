"""Benchmarks of incdb against other miners. Run them with `python -m benchmarks`."""
