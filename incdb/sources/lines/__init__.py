"""How a source's rows become the lines of baskets."""
