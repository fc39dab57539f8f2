"""Pairing the items of two sets, when equal means close enough."""
