-- Gives the numbers by which pieces know these files.
SELECT md5_number_lower(unnest($paths::VARCHAR[])) AS file
