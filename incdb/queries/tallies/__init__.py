"""Sums beside the count (customers, value and expected counts), in answers and in views."""
