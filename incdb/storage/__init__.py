"""The stored state of views: its database, and a class for each of its tables."""
