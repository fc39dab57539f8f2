"""Parquet and Arrow files, both read as Arrow batches."""
