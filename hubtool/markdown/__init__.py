"""Sections, entries, frontmatter and wikilinks. Knows nothing of hubs."""
