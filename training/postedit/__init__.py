"""Train a post-editor."""
