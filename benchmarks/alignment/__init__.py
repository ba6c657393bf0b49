"""The aligner's figures, and the fitting of its weights."""
