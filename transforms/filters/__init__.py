"""Filters measure first and decide second, so that a changed threshold measures nothing again."""
