"""Rules from a customer's basket to their later baskets."""
