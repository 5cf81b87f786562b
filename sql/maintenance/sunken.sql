-- Reads a family; gives the expanded items and sets below a floor.
-- Without gating, an item that is no root alone is not on the border, whatever its count.
SELECT code AS key, id FROM {items} WHERE expanded AND n < {floor} AND ({is_gated} OR covers = 3)
UNION ALL
SELECT key, NULL FROM {sets} WHERE role = 'expanded' AND n < {floor}
