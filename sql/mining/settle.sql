-- Reads counted candidates; gives those worth keeping, each with its role.
SELECT key, items, depth, spare, n, if(n >= {mark}, 'expanded', 'border') AS role
FROM {sets}
WHERE n >= {least}
