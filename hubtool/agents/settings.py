class Settings:
    """An agent's settings."""
