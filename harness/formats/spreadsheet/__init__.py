"""Workbooks: a table for each sheet."""
