"""Columns as arrays: hashes, row ids and compiled loops."""
