"""Tells you whether a rewrite still does what the legacy code did."""
