"""People's edits: the file that keeps them, and what they do to rows."""
