"""Other memories that were drawn from the same words as one."""

from collections.abc import Collection

from hubtool.markdown.headings import words
from hubtool.store.state import Memories, Memory
from hubtool.text.words import terms

_MOST = 0.75  # of a text's terms


def echoes(text: str, source: str) -> bool:
    """Whether `text` says little that `source` does not."""
    own = terms(text)
    return bool(own) and len(own & terms(source)) >= _MOST * len(own)


def twins(memories: Memories, memory: Memory, turns: Collection[str]) -> list[Memory]:
    """Memories that come from these turns alone and say the same, such as the pattern that a preference started."""
    wordings = {memory.text, memory.remembered.text}
    quotes = {source.quote for source in memory.evidence} - {""}

    def says_the_same(other: Memory) -> bool:
        if memory.is_item and other.is_item:  # two choices may differ in one word
            return words(other.remembered.text) in map(words, wordings)
        if memory.is_item and all(source.quote in quotes for source in other.evidence):
            return True
        return echoes(other.remembered.text, " ".join(wordings))

    others = (other for other in memories.by_id.values() if other is not memory and other.evidence)
    return [other for other in others if all(turn in turns for turn in other.sources) and says_the_same(other)]
