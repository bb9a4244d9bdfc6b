from hubtool.extract.items.quoting import files_in, unbulleted

__all__ = ["files_in", "unbulleted"]
