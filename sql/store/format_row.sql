-- Gives the row that says which release made the state.
SELECT $format AS format, $release AS release
