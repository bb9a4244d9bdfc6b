from hubtool.extract.patterns.clauses import Clause, first_word, tags_of

__all__ = ["Clause", "first_word", "tags_of"]
