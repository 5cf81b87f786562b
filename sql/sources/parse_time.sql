-- Gives a time in microseconds since 1970, or NULL if the value is not one.
SELECT epoch_us(TRY_CAST($value AS {type}))
