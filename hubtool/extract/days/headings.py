"""Cuts a title, a commit's subject or a request down to a topic."""

import re

from hubtool.extract.language.lexicon import Word
from hubtool.extract.patterns.clauses import read_sentence
from hubtool.extract.patterns.moods import first_word, tags_of

_LONGEST = 60
_MOST_WORDS = 8
_LABEL = re.compile(
    r"(?:(?:[\w ]{0,20}\bplan(?::| to| for| [-—])"
    r"|\w{2,12}(?:\([^)]{1,40}\))?!?[:：]|\[[^\]]{1,30}\]|[A-Z]{2,8}-\d+:?) *)+",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" ?[()（）][^()（）]{0,80}[)）]| (?:[-—] )?(?:implementation )?plan$", re.IGNORECASE)
_MARKUP = re.compile(r"`|\*\*|\b_(?=[a-z]+\b)|(?<=[a-z])_\b")
_CUT = re.compile(r"[,，、;；。!?！？(（]|[:：] | [-—–+] |\.(?: |$)")
_CAPITALISED = re.compile(r"(?<![^-/])[A-ZÀ-Þ][a-zà-ÿ]*(?![\w.])")
_GENERAL_VERBS = frozenset({"add", "fix", "implement", "update", "investigate", "start", "read", "verify", "explain"})
_ENDS_PHRASE = frozenset({"preposition", "condition", "reason", "joiner", "then", "subject"})
_VERBS_THAT_STAY = frozenset({"make", "put", "change", "mark", "validate", "ensure"})


def topic_phrase(heading: str) -> str:
    """ "feat(cart): Add Gift Wrapping to the order form" is "gift wrapping"."""
    text = " ".join(_MARKUP.sub("", heading[:300]).split())
    if " " not in text and text.isascii():
        text = text.replace("-", " ")
    label = _LABEL.match(text)
    for candidate in (text[label.end() :] if label else text, text):
        part = _CUT.split(_ASIDE.sub("", candidate), maxsplit=1)[0].strip()
        if topic := _trimmed(_in_lower_case(part)):
            return topic
    return ""


def _in_lower_case(text: str) -> str:
    """Words in capitals or mixed case stay as they are, and so do names inside an ordinary sentence."""
    words = text.split()
    long = [word for word in words[1:] if len(word) > 3 and word[0].isalpha()]
    is_title = sum(word[0].isupper() for word in long) * 2 > len(long) and text.isascii()
    lowered = len(words) if is_title else int(text.isascii())
    return " ".join(
        [*(_CAPITALISED.sub(lambda part: part[0].lower(), word) for word in words[:lowered]), *words[lowered:]]
    )


def _trimmed(text: str) -> str:
    """The heart of a phrase: no verb that says nothing, and no tail past the length of a topic."""
    words, spans = read_sentence(text)
    start, stop = _subject(words)
    for end in (stop, *(at for at in range(stop - 1, start, -1) if _ends_phrase(words[at]))):
        while end > start and words[end - 1].text.isascii() and _dangles(words, end - 1):
            end -= 1
        topic = text[spans[start][0] : spans[end - 1][1]] if end > start else ""
        if len(topic) <= _LONGEST and _size(words[start:end]) <= _MOST_WORDS and names_work(words[start:end]):
            return topic.replace('"', "") if topic.count('"') % 2 else topic
    return ""


def _subject(words: list[Word]) -> tuple[int, int]:
    """Where the phrase starts and stops. "Add gift wrapping to the form" is about gift wrapping."""
    if not words or words[0].verb not in _GENERAL_VERBS or words[0].text in _VERBS_THAT_STAY:
        return 0, len(words)
    start = first_word(
        words, 1 + (len(words) > 1 and words[1].text == "me"), frozenset({"determiner", "preposition", "filler"})
    )
    to = next((at for at in range(start, len(words)) if words[at].text in ("to", "into")), 0)
    if start < len(words) and not words[start].term and words[start].text.isascii():
        return 0, len(words)
    if not to or (words[0].verb != "add" and not (to + 1 < len(words) and words[to + 1].verb)):
        return start, len(words)
    return (start, to) if names_work(words[start:to]) else (0, len(words))


def _dangles(words: list[Word], place: int) -> bool:
    """Grammar, a "today", or a verb whose object was cut off."""
    word = words[place]
    is_cut_off = word.verb != "" and word.inflected and "joiner" in words[place - 1].tags
    return not word.term or is_cut_off or "filler" in word.tags or {"day", "vague"} <= word.tags


def _ends_phrase(word: Word) -> bool:
    return word.text == "that" or (word.text != "of" and not word.tags.isdisjoint(_ENDS_PHRASE))


def _size(words: list[Word]) -> float:
    return sum(1 if word.text.isascii() or len(word.text) > 1 else 0.3 for word in words)


def names_work(words: list[Word]) -> bool:
    terms = [word for word in words if word.term or "character" in word.tags]
    telling = [word for word in terms if not word.verb and "vague" not in word.tags and not word.text[0].isdigit()]
    is_compound = len(terms) > 1 or any(" " in word.text or "file" in word.tags for word in telling)
    return is_compound and bool(telling) and "address" not in tags_of(words)
