"""Pairs of similar items that are rarely bought together."""
