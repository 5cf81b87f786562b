-- Reads rows; gives each an address, by a hash that is mixed again so as to match no other cut.
SELECT *, hash(hash({hash})) % {count} AS incdb_address FROM {rows}
