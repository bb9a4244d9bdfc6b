"""A hub in git: the commit hook and the merge driver."""
