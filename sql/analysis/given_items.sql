-- Gives the bound texts as items of the source's type. One that would be rounded (2.6) is NULL.
SELECT DISTINCT
    if(NOT {rounds} OR TRY_CAST(typed AS DOUBLE) = TRY_CAST(text AS DOUBLE), typed, NULL) AS item
FROM (SELECT text, TRY_CAST(text AS {type}) AS typed FROM unnest($texts::VARCHAR[]) AS _(text))
