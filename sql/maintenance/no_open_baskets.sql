-- Gives the columns of NFUP's open partition, and no rows.
SELECT []::INTEGER[] AS items, NULL::BIGINT AS newest, 0::BIGINT AS weight LIMIT 0
