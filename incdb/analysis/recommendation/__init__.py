"""Suggesting items for a basket from rules or related items, and evaluating the suggestions."""
