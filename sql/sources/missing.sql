-- Expressions that give a value as it is, or NULL if it stands for a missing one.

-- name: id
-- Most ids are longer than any marker, and testing the length is quick.
CASE
    WHEN strlen({value}::VARCHAR) > {longest} AND NOT suffix({value}::VARCHAR, ' ') THEN {value}
    WHEN NOT list_contains({markers}, trim({value}::VARCHAR) COLLATE "binary") THEN {value}
END

-- name: item
CASE WHEN {value}::VARCHAR COLLATE "binary" NOT IN ({markers}) THEN {value} END

-- name: number
CASE WHEN NOT isnan({value}) THEN {value} END

-- name: customer
CASE WHEN ({value} IN ({anonymous})) IS NOT TRUE THEN {value} END

-- name: exact_cast
-- A cast to an integer or a decimal would round, and then the value has no equal in that type.
CASE WHEN TRY_CAST({value} AS {type}) = TRY_CAST({value} AS DOUBLE) THEN  -- if is_exact
    TRY_CAST({value} AS {type})
END  -- if is_exact
