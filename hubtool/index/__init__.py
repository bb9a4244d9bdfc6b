"""All that can be derived from a hub, in one SQLite file: the passages to search, and what the hooks look up."""
