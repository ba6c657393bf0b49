"""The output folder: who may write it, which files are ours, and reading a dataset back."""
