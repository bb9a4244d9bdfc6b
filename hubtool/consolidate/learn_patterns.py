from hubtool.kinds.pattern.learn import RHYTHMS

__all__ = ["RHYTHMS"]
