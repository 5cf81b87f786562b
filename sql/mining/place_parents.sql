-- Reads the first parents; gives those that have a use, with the places of their words.
SELECT parents.*, a.root, if(len(items) = 2, [a.place], [a.place, b.place]) AS places
FROM {parents} AS parents
JOIN {partners} AS a ON a.root_id = items[1] AND a.partner_id = items[2]
JOIN {partners} AS b ON b.root_id = items[1] AND b.partner_id = last_id
