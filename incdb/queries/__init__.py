"""The kinds of query."""
