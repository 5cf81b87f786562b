"""Counting sets in baskets, with generated SQL. Nothing here decides which sets to count."""
