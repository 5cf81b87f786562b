-- From the user's rows to lines: tid, ts, item and file, and also by_value, customer, amount and
-- the strata where the source has them.

-- name: select
-- Reads the user's rows; gives those that pass the filter, with a column for each role.
SELECT
    {tid} AS tid,
    {time} AS ts,
    {item} AS item,
    md5_number_lower(incdb_file) AS file,  -- if has_files
    0::UBIGINT AS file,  -- unless has_files
    {more}
FROM (SELECT * FROM {rows} WHERE {where} AND {row_filter})

-- name: number
-- Reads rows that are baskets; gives each an id that holds for this reading only.
SELECT * REPLACE (row_number() OVER () AS tid) FROM {rows}

-- name: digest
-- Reads rows that are baskets; gives each a digest of its content.
SELECT * EXCLUDE (digest), (digest >> 64)::UBIGINT AS content, (digest & 4294967295)::UBIGINT AS rest
FROM (
    SELECT
        *,
        md5_number(row(
            item,
            epoch_us(ts)
            , by_value  -- if has_by
            , {details}  -- if details
        )::VARCHAR) AS digest
    FROM {rows}
    OFFSET 0
)

-- name: identify
-- Reads the same with their digests; gives each an id that it keeps wherever it moves in its file.
SELECT
    struct_pack(file, content, copy := row_number() OVER (PARTITION BY file, content ORDER BY rest)) AS tid,
    * EXCLUDE (tid, content, rest)
FROM {rows}

-- name: unnest
-- Reads rows with a list of items; gives a line per item, and one without an item for an empty list.
SELECT * REPLACE (
    {amount} AS amount,  -- if amount
    unnest(CASE WHEN len(item) > 0 THEN item ELSE [NULL] END) AS item
)
FROM {rows}

-- name: clean
-- Reads lines; gives them with NULL for each missing item and, if they have amounts, those checked.
SELECT * REPLACE (
    {amount} AS amount,  -- if amount
    {item} AS item
)
FROM {lines}

-- name: most_lines_of_a_customer
-- Gives an upper bound. Customers share 1,024 buckets, so that the groups fit in a small array.
SELECT coalesce(max(n), 0) FROM (SELECT count(customer) AS n FROM {lines} GROUP BY hash(customer) % 1024)

-- name: dominant_customer
-- Reads lines. If a customer has at least `$baskets` baskets, `$percent` percent of all and `$times`
-- times the median customer's, gives that customer, their baskets, all baskets and the median.
WITH customers AS (
    SELECT customer, count(*) AS baskets
    FROM (SELECT any_value(customer) AS customer FROM {lines} WHERE tid IS NOT NULL GROUP BY tid)
    GROUP BY customer
), totals AS (
    SELECT sum(baskets) AS total, median(baskets) FILTER (customer IS NOT NULL) AS median FROM customers
)
SELECT customer, baskets, total, median
FROM customers, totals
WHERE customer IS NOT NULL
    AND baskets >= $baskets
    AND 100 * baskets >= $percent * total
    AND baskets >= $times * median
ORDER BY baskets DESC, customer
LIMIT 1

-- name: not_a_number
-- Reads rows; gives a value of a column as text, by preference one that is not a number.
SELECT coalesce(min(text) FILTER (isfinite(TRY_CAST(text AS DOUBLE)) IS NOT TRUE), min(text))
FROM (SELECT {column}::VARCHAR AS text FROM {rows})

-- name: time_is_readable
-- Reads rows; gives whether the lowest of their times, as `text`, can be read in a certain way.
SELECT {reading} IS NOT NULL FROM (SELECT min({text}) AS time FROM {rows})

-- name: fill_from_above
-- Reads rows in their order; gives them with the blanks of some `columns` filled from the window `above`.
SELECT * EXCLUDE (incdb_place) REPLACE ({columns})
FROM (SELECT *, row_number() OVER () AS incdb_place FROM {rows})
WINDOW above AS (
    PARTITION BY incdb_file  -- if has_files
    ORDER BY incdb_place
)

-- name: fill_from_basket
-- An expression: a line's value or else its basket's, of which there must be only one.
coalesce(
    {value},
    if(
        min({value}) OVER (PARTITION BY {tid}) != max({value}) OVER (PARTITION BY {tid}) AND {tid} IS NOT NULL,
        error({message} || {tid}),
        min({value}) OVER (PARTITION BY {tid})
    )
)

-- name: is_usable_length
-- Gives whether $text is a length of time that a window can have.
SELECT TRY_CAST($text AS INTERVAL) BETWEEN INTERVAL '1 us' AND INTERVAL '1000 years'

-- name: is_in_span
-- An expression: whether a line is after a cutoff and up to an end. Only a cutoff drops NULL times.
(
    true
    AND ts > {cutoff}  -- if cutoff
    AND ts <= {end}  -- if end
    OR ts IS NULL  -- unless cutoff
)

-- name: window_limits
-- Reads each shard's latest times; gives a window's cutoff and end, in microseconds.
SELECT epoch_us(coalesce(max(due), max(newest)) - $window::INTERVAL), epoch_us(max(due)) FROM {times}

-- name: latest_times
-- Reads lines; gives the latest time that is not ahead of the clock, and the latest of all.
SELECT max(ts) FILTER (ts <= {latest_due}) AS due, max(ts) AS newest FROM {lines} WHERE tid IS NOT NULL AND isfinite(ts)

-- name: split_baskets
-- Reads lines; gives the number of baskets, and the number that have lines in several segments.
SELECT count(*), count_if(segments > 1)
FROM (
    SELECT count(*) AS segments
    FROM (SELECT DISTINCT tid, by_value FROM {lines} WHERE tid IS NOT NULL)
    GROUP BY tid
)

-- name: last_due_time
-- Reads each shard's latest times. If some are ahead of the clock, gives the last one that is not.
SELECT epoch_us(max(due)) FROM {times} HAVING max(newest) > max(due)
