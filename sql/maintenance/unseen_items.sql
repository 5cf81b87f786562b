-- Reads items' classes; gives those of the items that came after the known ones.
SELECT * FROM {classes} WHERE id > {known}
