"""Sentence alignment, by words, lengths, punctuation and times together."""
