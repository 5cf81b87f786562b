-- Reads baskets; gives their number and the time of their newest line.
SELECT count(*), max(coalesce(epoch_us(newest), if(newest > 'epoch', 9223372036854775807, NULL)))
FROM {baskets}
