"""Formats that are neither JSON, tables nor markup. Each loads its library when first needed."""
