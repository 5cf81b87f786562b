-- Reads lines; numbers their items, and gives each one's lines: an upper bound on its count.
-- Those that may be frequent come first, rarest first, so that their ids can serve as their ranks.
SELECT
    row_number() OVER (ORDER BY count(*) < {threshold}, count(*), item)::INTEGER AS id,
    item,
    count(*) AS lines
FROM {lines}
WHERE item IS NOT NULL
GROUP BY item
