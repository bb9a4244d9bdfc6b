"""Step two: whether to keep a statement, and as what."""
