-- Reads facts; gives the items that one side of a rule may hold.
SELECT id, md5_number(id::VARCHAR) AS code FROM {facts} WHERE {keep}
