-- Reads sets; gives the key of each subset with one item fewer, and its supersets' highest count.
SELECT xor(key, code) AS key, max(member.n) AS n
FROM (SELECT key, n, unnest(items) AS id FROM {sets}) AS member
JOIN {items} USING (id)
GROUP BY 1
