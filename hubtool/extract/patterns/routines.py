from hubtool.extract.patterns.keys import routine_key, routines

__all__ = ["routine_key", "routines"]
