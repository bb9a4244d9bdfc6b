"""What a run keeps out of the three files to stay within its budget."""

from dataclasses import dataclass, field
from datetime import date


@dataclass
class Holdback:
    memories: set[str] = field(default_factory=set)  # their lines go to the archive
    days: set[date] = field(default_factory=set)  # so do their topics and quotes
    terse: set[str] = field(default_factory=set)  # patterns that show one quote
