-- Reads rules as users see them; gives a dictionary of their items.
SELECT row_number() OVER (ORDER BY item)::INTEGER AS id, item
FROM (SELECT DISTINCT unnest(lhs || rhs) AS item FROM {rules})
