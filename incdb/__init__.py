"""Association rules mined inside DuckDB and kept exact as the data changes."""
