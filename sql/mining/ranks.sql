-- Reads some of a family's items; numbers them from 1 in the order that sets have.
SELECT row_number() OVER (ORDER BY position)::INTEGER AS rank, id, code, covers FROM {items}
