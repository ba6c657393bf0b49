"""Readers: from the files that users bring to sentences and rows."""
