"""Views: their catalog, refreshes, changes, schedules and published files."""
