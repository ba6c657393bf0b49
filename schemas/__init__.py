"""The records that every other folder shares: rows, settings, the manifest and the language table."""
