-- Reads two answers; gives how many rows only the fresh one has, and only the stored one.
SELECT
    (SELECT count(*) FROM (FROM {fresh} EXCEPT ALL FROM {stored})),
    (SELECT count(*) FROM (FROM {stored} EXCEPT ALL FROM {fresh}))
