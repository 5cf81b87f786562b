-- Reads placed sets and one page of words; gives each set's count in each of its strips.
SELECT set_row, multiplier * bit_count({shared}) AS n
FROM (
    SELECT *, (SELECT words FROM {words}) AS words
    FROM (
        SELECT *
        FROM (SELECT set_row, root, {places} FROM {placed} OFFSET 0)
        JOIN (SELECT root, multiplier, start FROM {strips}) USING (root)
        OFFSET 0
    )
)
