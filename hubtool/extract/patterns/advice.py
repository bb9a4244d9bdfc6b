from hubtool.extract.patterns.described import has_command, recommendation

__all__ = ["has_command", "recommendation"]
