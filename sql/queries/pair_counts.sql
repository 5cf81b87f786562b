-- Reads stored counts and their change; adds the two up, and keeps no count of 0.
MERGE INTO {counts} AS old
USING (SELECT {key}, n FROM {change}) AS change ON {same}
WHEN MATCHED AND old.n + change.n = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET n = old.n + change.n
WHEN NOT MATCHED THEN INSERT BY NAME
