"""Words, sentences and likeness, for any script."""
