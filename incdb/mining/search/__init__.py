"""The level-wise search, which decides which sets to count."""
