-- Gives the columns of a copy's pieces, and no rows. `print` is a fingerprint of a piece's lines.
SELECT
    tid,
    ts,
    file,
    0::BIGINT AS lines,
    0::BIGINT AS print,
    []::INTEGER[] AS items,
    0::INTEGER AS added,
    NULL::INTEGER AS removed
FROM {lines}
LIMIT 0
