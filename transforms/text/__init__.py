"""Characters, words, numbers and sentences, in any language."""
