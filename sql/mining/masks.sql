-- Reads partners; gives each first item a bit for every rank, set if that is a partner.
SELECT root, bitstring_agg(partner, 0, {last_rank}) AS is_partner FROM {partners} GROUP BY root
