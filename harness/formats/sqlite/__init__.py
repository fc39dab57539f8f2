"""SQLite files: a table for each table."""
