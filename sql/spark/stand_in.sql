-- Makes a view that has the columns of rows on the cluster, and fails if it is read.
CREATE TEMP VIEW {view} AS SELECT * FROM {nulls} WHERE error('These rows lie on the cluster.')
