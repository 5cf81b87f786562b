-- A store's baskets, as fragments: the lines of one basket that have one time and lie in one file.
-- If the source has such columns, they also have one customer and one stratum.

-- name: schema
-- Reads lines; gives no rows. The columns that identify a basket keep their types.
SELECT
    {basket},
    ts,
    file,
    0::BIGINT AS lines,
    0::BIGINT AS fingerprint,
    []::INTEGER[] AS items,
    0::INTEGER AS added,
    NULL::INTEGER AS removed,
    {more}
FROM {lines}
LIMIT 0

-- name: at
-- Reads fragments; gives those that belong to a basket in a version and a time span.
SELECT *
FROM {fragments}
WHERE added <= {version} AND (removed IS NULL OR removed > {version}) AND tid IS NOT NULL AND {within}

-- name: touched
-- Reads fragments; gives all those of the baskets that changed after a version, or that crossed
-- the edge of a window. DuckDB can skip row groups for each branch, but not for an OR of them.
SELECT *
FROM {fragments}
WHERE tid IN (
    SELECT tid FROM {fragments} WHERE added > {version}
    UNION ALL
    SELECT tid FROM {fragments} WHERE removed > {version}
    UNION ALL
    SELECT tid FROM {fragments} WHERE {has_moved} AND {was_within} AND {is_within} IS NOT TRUE
    UNION ALL
    SELECT tid FROM {fragments} WHERE {has_moved} AND {is_within} AND {was_within} IS NOT TRUE
)

-- name: oldest
-- Reads fragments; gives the first version that has one, and whether two have the same tid.
SELECT min(added), count(DISTINCT tid) < count(*) FROM {fragments}

-- name: split
-- Reads fragments; gives the tids that have several.
SELECT tid FROM {fragments} GROUP BY tid HAVING count(*) > 1

-- name: has_split
-- Reads fragments; gives whether one has no tid, or one that a version added has that of another.
SELECT count(DISTINCT tid) < count(*) OR EXISTS (FROM {fragments} WHERE tid IS NULL)
FROM {fragments}
WHERE tid IN (SELECT tid FROM {fragments} WHERE added = {version}) -- if has_older

-- name: whole
-- Reads fragments; gives each as a basket, which is right unless its tid is among the split ones.
SELECT {basket}, items, ts, {details} FROM {fragments}

-- name: merge
-- Reads fragments and the results of `whole` and `split`. Returns one row for each basket, by
-- merging the fragments of the baskets that have several.
SELECT * FROM {whole} WHERE tid NOT IN (FROM {split})
UNION ALL
SELECT {basket}, list_distinct(flatten(list(items))), max(ts), {details}
FROM {fragments}
WHERE tid IN (FROM {split})
GROUP BY {basket}

-- name: baskets
SELECT tid, segment, items, ts, {details}
FROM {rows}
WHERE len(items) <= {max_size} -- if max_size

-- name: sums
-- Reads the fragments of one shard; gives their totals.
SELECT sum(lines) AS lines, sum(fingerprint) AS fingerprint, max(tid) AS tid, max(ts) AS ts
FROM {fragments}

-- name: digest
-- Reads each shard's sums; gives the store's lines, its fingerprint, and its last tid and time.
SELECT coalesce(sum(lines), 0), coalesce(sum(fingerprint), 0) & {mask}, max(tid)::VARCHAR, epoch_us(max(ts))
FROM {sums}

-- name: old_lines
-- Reads the source's lines that seem old and those that seem new; gives the number and the total
-- fingerprint of the old ones, and whether there are new ones.
SELECT count(*), {line_sum}, EXISTS {new} FROM {old}

-- name: with_file_number
SELECT * REPLACE ({file}::UBIGINT AS file) FROM {lines}

-- name: file_numbers
-- Gives the number that stands for each path in the column `file`.
SELECT md5_number_lower(unnest($paths::VARCHAR[])) AS file

-- name: fingerprints
-- Reads lines; gives the key, the number of lines and the fingerprint of each fragment.
SELECT {key}, {measures} FROM {lines} GROUP BY {key}

-- name: differences
-- Reads stored fragments and the source's; gives those that are on only one side. `fragment` is
-- the row id of a stored one.
SELECT
    stored.rowid AS fragment,
    {key},
    coalesce(stored.fingerprint, found.fingerprint) AS fingerprint,
    false AS is_move
FROM (
    SELECT rowid, * FROM {fragments} WHERE removed IS NULL
        AND file IN (FROM {files}) -- if files
) AS stored
FULL JOIN {found} AS found ON {same}
    AND list_sort(stored.items) = list_sort(found.items) {same_amounts} -- if by_content
WHERE stored.fingerprint IS NULL OR found.fingerprint IS NULL

-- name: moves
-- Reads differences; gives the fragments that only moved to another file, as in a compaction.
SELECT max(fragment) AS fragment, tid, fingerprint, max(file) FILTER (fragment IS NULL) AS file
FROM {differences}
GROUP BY tid, fingerprint
HAVING count(*) = 2 AND count(fragment) = 1

-- name: follow_moves
UPDATE {fragments} AS stored SET file = moves.file FROM {moves} AS moves WHERE stored.rowid = fragment;

UPDATE {differences} AS differences
SET is_move = true
FROM {moves} AS moves
WHERE differences.fingerprint = moves.fingerprint AND differences.tid IS NOT DISTINCT FROM moves.tid;

-- name: mark_removed
UPDATE {fragments}
SET removed = {version}
WHERE rowid IN (SELECT fragment FROM {differences} WHERE NOT is_move)

-- name: count_differences
-- Reads differences; gives their number, and how many of them are fragments that the source lost.
SELECT count(*), count(fragment) FROM {differences}

-- name: arrived
-- Reads lines and differences; gives the lines of the fragments that the store lacks.
SELECT *
FROM {lines} AS found
SEMI JOIN (SELECT * FROM {differences} WHERE fragment IS NULL) AS stored ON {same}

-- name: left_out
-- Reads fragments; gives how many lines lack a tid, and how many a window leaves out because
-- they have no time or are dated in the future.
SELECT
    sum(lines) FILTER (tid IS NULL AND {within}),
    sum(lines) FILTER (tid IS NOT NULL AND ts IS NULL),
    count(DISTINCT tid) FILTER (ts IS NULL),
    sum(lines) FILTER (tid IS NOT NULL AND {is_ahead})
FROM {fragments}
WHERE added <= {version}
    AND (removed IS NULL OR removed > {version})
    AND (tid IS NULL OR NOT coalesce({within}, false))
