"""Each item's best partners."""
