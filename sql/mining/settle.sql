-- Reads counted candidates; gives those worth keeping, each with its role.
SELECT *, CASE WHEN n >= {mark} THEN 'expanded' ELSE 'border' END AS role
FROM {sets}
WHERE n >= {least}
