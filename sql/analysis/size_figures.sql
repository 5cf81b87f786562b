-- Reads baskets' sizes and times; gives their range and their middle.
SELECT min(size), median(size), avg(size), max(size), min(first), max(last) FROM {sizes}
