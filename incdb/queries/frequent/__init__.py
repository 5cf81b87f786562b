"""What itemsets, rules and next rules share: they are all made from frequent itemsets."""
