-- Reads the open partition; gives it with each removed basket set against an equal one.
SELECT list_sort(items) AS items, newest, sum(weight)::BIGINT AS weight
FROM {partition}
GROUP BY ALL
HAVING sum(weight) > 0
