-- Reads lines of text; gives the most cells that one can have, and whether any has a quote.
SELECT max(len(string_split(line, {delimiter}))), bool_or(contains(line, '"')) FROM {lines}
