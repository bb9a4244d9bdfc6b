"""Step three: one line that stands alone, and means what was said."""

from hubtool.extract.items.wording.tidy import files_in, unbulleted

__all__ = ["files_in", "unbulleted"]
