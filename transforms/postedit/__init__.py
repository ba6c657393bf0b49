"""Automatic post-editing: propose edits, and make only those that a gate expects to pay."""
