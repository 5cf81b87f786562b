-- Gives the column of encoded baskets, and no rows.
SELECT []::INTEGER[] AS items LIMIT 0
