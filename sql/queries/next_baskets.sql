-- Baskets together with what their customer bought next. `queries/next_rules/next_baskets.py`
-- explains the ids.

-- name: dictionary
-- Reads a dictionary; gives each item two ids: an odd one for now, and an even one for next.
SELECT * REPLACE ((2 * id - (NOT is_next)::INTEGER)::INTEGER AS id), is_next AS {is_next}
FROM {items}, (VALUES (false), (true)) AS _ (is_next)

-- name: cutoffs
-- Reads baskets; gives each segment's last start after which a whole `within` has gone by.
SELECT segment, max(start) - {within} AS cutoff FROM {baskets} WHERE isfinite(start) GROUP BY segment

-- name: ordered
-- Reads baskets; numbers those that have a time, so that each customer's have consecutive places.
SELECT *, row_number() OVER (ORDER BY segment, customer, {order}) AS place
FROM {baskets}
WHERE isfinite(start)

-- name: first_purchases
-- Reads ordered baskets, and any items that their customers bought before those; gives each ordered
-- basket with only the items that its customer had never bought.
SELECT * EXCLUDE (new_items) REPLACE (coalesce(new_items, []) AS items)
FROM {ordered}
LEFT JOIN (
    SELECT place, list(id) AS new_items
    FROM (
        SELECT customer, id, min(place) AS place
        FROM (SELECT customer, place, unnest(items) AS id FROM {ordered})
        GROUP BY customer, id
    )
    ANTI JOIN {earlier} USING (customer, id)  -- if earlier
    GROUP BY place
) USING (place)

-- name: with_next
-- Reads the ordered baskets to derive, and all ordered baskets; joins each to its customer's next.
SELECT own.* EXCLUDE (place) REPLACE (
    [2 * id - 1 FOR id IN own.items] || [2 * id FOR id IN later.items] AS items
    , [2 * id - 1 FOR id IN own.line_items] || [2 * id FOR id IN coalesce(later.line_items, [])] AS line_items  -- if has_values
    , own.amounts || coalesce(later.amounts, []) AS amounts  -- if has_values
)
FROM {wanted} AS own
JOIN {later} AS later
    ON later.place - 1 = own.place AND later.customer = own.customer AND later.segment = own.segment

-- name: spans
-- Reads the same, and the cutoffs; gives each basket to derive that is old enough, with the place
-- of the `last` basket within the time, and the number of `lines` from the one to the other.
WITH running AS (
    SELECT place, segment, customer, start, len(items) AS size, sum(size) OVER (ORDER BY place)::BIGINT AS total
    FROM {ordered}
),
spans AS (
    SELECT
        place,
        segment,
        customer,
        start,
        if(customer IS NULL, place, max(place) OVER soon) AS last,
        if(customer IS NULL, total, max(total) OVER soon) - total + size AS lines
    FROM running
    WINDOW soon AS (
        PARTITION BY segment, customer ORDER BY start ASC RANGE BETWEEN CURRENT ROW AND {within} FOLLOWING
    )
)
SELECT place, last, customer, lines
FROM spans JOIN {cutoffs} USING (segment)
WHERE start <= cutoff AND place IN (SELECT place FROM {wanted})

-- name: busiest
-- Reads spans; gives the customer whose derived baskets have the most lines, and their numbers.
SELECT customer::VARCHAR, count(*), sum(lines)
FROM {spans}
WHERE customer IS NOT NULL
GROUP BY customer
ORDER BY sum(lines) DESC, customer
LIMIT 1

-- name: batches
-- Reads spans; cuts them into runs of about so many lines, and gives the first and last place of
-- each, and the last place that it reads.
SELECT min(place), max(place), max(last)
FROM (SELECT *, sum(lines) OVER (ORDER BY place)::BIGINT // {lines} AS batch FROM {spans})
GROUP BY batch
ORDER BY batch

-- name: with_later
-- Reads one batch of spans, and the ordered baskets; joins each basket to all those in its span.
WITH spans AS (SELECT place, last FROM {spans} WHERE place BETWEEN {first} AND {last})
SELECT own.* EXCLUDE (place) REPLACE (
    [2 * id - 1 FOR id IN own.items] || [2 * id FOR id IN coalesce(later.items, [])] AS items
    , [2 * id - 1 FOR id IN own.line_items] || [2 * id FOR id IN coalesce(later.line_items, [])] AS line_items  -- if has_values
    , own.amounts || coalesce(later.amounts, []) AS amounts  -- if has_values
)
FROM (SELECT * FROM {ordered} WHERE place BETWEEN {first} AND {last} AND place IN (SELECT place FROM spans)) AS own
LEFT JOIN (
    SELECT pair.place, list_distinct(flatten(list(items))) AS items
        , flatten(list(line_items)) AS line_items, flatten(list(amounts)) AS amounts  -- if has_values
    FROM (SELECT place, unnest(range(place + 1, last + 1)) AS other FROM spans) AS pair
    JOIN (SELECT * FROM {later} WHERE place BETWEEN {first} AND {end}) AS later ON later.place = other
    GROUP BY pair.place
) AS later ON later.place = own.place

-- name: of_busiest
-- Reads derived baskets. If they have many lines, gives those of the customer with the most lines,
-- among the customers who have enough baskets to reach the threshold alone.
WITH customers AS (
    SELECT segment, customer, count(*) AS baskets, sum(len(items)) AS lines FROM {baskets} GROUP BY ALL
)
SELECT *
FROM {baskets}
SEMI JOIN (
    SELECT segment, customer
    FROM customers
    WHERE customer IS NOT NULL AND baskets >= {least} AND (SELECT sum(lines) FROM customers) >= {lines}
    ORDER BY lines DESC, customer, segment
    LIMIT 1
) USING (segment, customer)

-- name: weighted
-- Reads derived baskets as they were and as they are; gives them the weights -1 and 1.
SELECT *, -1 AS weight FROM {old} UNION ALL BY NAME SELECT *, 1 AS weight FROM {new}
