-- Reads a change; gives it as rows of the open partition.
SELECT items, {newest} AS newest, weight FROM {change}
