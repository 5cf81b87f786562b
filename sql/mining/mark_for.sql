-- Reads counted sets; gives the lowest mark that lets no more than so many of them through.
SELECT n + 1 FROM {sets} ORDER BY n DESC LIMIT 1 OFFSET {most}
