"""People's edits: the file that keeps them, and what they do to rows."""

from transforms.edits.store import EditStore, read_edits

__all__ = ["EditStore", "read_edits"]
