-- Reads the items in some lines; numbers them. An item's lines are an upper bound on its count.
-- Those that may be frequent come first, rarest first, so that their ids can serve as their ranks.
SELECT row_number() OVER (ORDER BY n < {threshold}, n, item)::INTEGER AS id, item, n AS lines
FROM {items}
WHERE item IS NOT NULL
