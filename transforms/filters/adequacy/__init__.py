"""Pairs that are fluent on both sides but do not mean the same. This filter learns from the run."""
