"""What users hold: `Database`, `Baskets`, `Query`, `View` and `Result`."""
