"""Give each row a split, and keep copies and test sentences out of the wrong ones."""
