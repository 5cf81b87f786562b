"""Measures of itemsets and rules: formulas over counts, and sums over baskets."""
