-- Gives segments' keys as their present type writes them.
SELECT $keys::VARCHAR[]::{type}[]::VARCHAR[]
