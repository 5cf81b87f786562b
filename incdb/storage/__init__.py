"""The state: its database, and the owners of its tables."""
