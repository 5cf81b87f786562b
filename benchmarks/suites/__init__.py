"""The benchmarks. Each is a function from a run's `Bench` to the rows of a table."""
