"""Candidates, counting and rules. Nothing here knows of views."""
