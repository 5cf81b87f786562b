"""What the warehouse holds, read as the lines of baskets and as item info."""
