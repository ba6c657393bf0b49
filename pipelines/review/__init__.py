"""Post-editing by people: a page on loopback, and batches for outside vendors."""
