-- Reads sets; gives each first item's partners, and the place of each one's word in a strip.
SELECT
    root_id,
    a.rank AS root,
    partner_id,
    b.rank AS partner,
    row_number() OVER (PARTITION BY a.rank ORDER BY b.rank) AS place
FROM (SELECT DISTINCT items[1] AS root_id, unnest(items[2:]) AS partner_id FROM {sets})
JOIN {ranks} AS a ON a.id = root_id
JOIN {ranks} AS b ON b.id = partner_id
