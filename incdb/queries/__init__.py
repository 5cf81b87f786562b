"""The kinds of query. Each is one package, listed in `registry.py`, with two main modules:

- `spec.py` has its `Spec`: the options, their checks and their description. It must not import
  DuckDB or sqlglot, because `incdb --help` reads it.
- `miner.py` has its `Miner`: how the answer is computed, and how a view keeps it exact.
"""
