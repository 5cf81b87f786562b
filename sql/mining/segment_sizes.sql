-- Reads counted segments; gives each as text, with its number of rows.
SELECT segment::{spelling}::VARCHAR, n FROM {counts} ORDER BY segment
