-- An expression: the list of those items that are not NULL.
list_filter([{items}]::VARCHAR[], lambda value: value IS NOT NULL)
