"""Table descriptions, the store, and the DuckDB catalog."""
