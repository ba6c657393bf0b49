"""Find a sentence in a dataset, and tell its story."""
