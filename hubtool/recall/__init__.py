"""Getting memories back: the brief, search, details and statistics."""
