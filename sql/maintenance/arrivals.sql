-- Reads a change; gives it as rows of the open partition.
SELECT
    items,
    coalesce(epoch_us(newest), if(newest > 'epoch', 9223372036854775807, NULL)) AS newest,
    weight
FROM {change}
