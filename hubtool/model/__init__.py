"""The optional model: it proposes, and code verifies."""
