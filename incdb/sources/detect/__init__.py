"""Checks that find rows whose shape differs from the user's description."""
