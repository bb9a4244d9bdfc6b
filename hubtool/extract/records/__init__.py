"""A session's record: what was wanted, found, chosen, changed and left open, in the words of the log."""
