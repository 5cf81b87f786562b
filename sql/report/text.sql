-- Reads a segment, a class or a time; gives it as text.
{column}::VARCHAR
