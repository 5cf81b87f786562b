-- Reads splits; gives how many ways there are to grow their side to this size.
SELECT sum(len(items) - moved) FROM {splits} WHERE len(items) > {size}
