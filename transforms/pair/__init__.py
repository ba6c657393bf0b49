"""Find which documents and rows translate each other."""
