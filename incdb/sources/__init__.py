"""Reading tables, files and data frames as the lines of baskets and as item info."""
