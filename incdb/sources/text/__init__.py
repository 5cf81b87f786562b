"""Text files and spreadsheets, read as people save them."""
