-- Reads frequent sets; gives each as a split with nothing on the growing side yet.
SELECT key, items, n, 0::UHUGEINT AS side, 0::BIGINT AS moved FROM {sets} WHERE len(items) >= {least}
