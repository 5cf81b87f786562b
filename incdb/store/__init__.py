"""The state tables, and the one place that runs SQL."""
