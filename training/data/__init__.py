"""What a model trains on: pairs of texts, their vocabulary, and batches of ids."""
