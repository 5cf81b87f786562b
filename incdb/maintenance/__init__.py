"""Keeping views exact: finding the change, choosing a strategy and running it."""
