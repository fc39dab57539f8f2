"""Returned DataFrames, alone or inside other data, each compared as a typed table."""
