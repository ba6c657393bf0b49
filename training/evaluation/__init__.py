"""Score translations and models."""
