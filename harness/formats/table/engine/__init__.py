"""Comparing large tables in DuckDB, which leaves to the walker whatever is not sure."""
