"""The built-in rules, one file for each."""
