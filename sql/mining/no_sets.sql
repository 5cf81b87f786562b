-- Gives the columns of a family's sets, and no rows.
SELECT
    0::UHUGEINT AS key,
    []::INTEGER[] AS items,
    0::SMALLINT AS depth,
    0::UTINYINT AS spare,
    0::BIGINT AS n,
    'border' AS role
LIMIT 0
