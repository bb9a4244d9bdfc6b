"""The search index: a copy of the hub in SQLite, which writers refresh and hooks open read-only."""
