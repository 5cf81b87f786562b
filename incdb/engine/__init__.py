"""Running SQL: statements, scratch tables, transactions and shards."""
