-- Reads items' levels; gives a number that changes when any of them does.
SELECT bit_xor(md5_number([item::VARCHAR, level::VARCHAR]::VARCHAR)) FROM {levels}
