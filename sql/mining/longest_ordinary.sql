-- Reads baskets; gives a length, no less than `huge`, that only so many of them exceed.
SELECT coalesce(
    (SELECT len(items) FROM {baskets} WHERE len(items) > {huge} ORDER BY 1 DESC LIMIT 1 OFFSET {most}),
    {huge}
)
