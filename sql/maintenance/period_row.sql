-- Gives a period's row.
SELECT
    {period} AS period,
    {baskets} AS baskets,
    {begins} AS begins,
    {stretch_threshold} AS stretch_threshold
