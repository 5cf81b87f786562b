-- Reads a list of items or labels; gives it as a list of text.
{column}::VARCHAR[]
