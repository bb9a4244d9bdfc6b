"""Commands that failed for a lasting reason, and commands that a rule forbids."""
