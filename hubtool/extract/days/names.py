"""Tells a project's name from the ordinary word that it is spelt like."""

from hubtool.extract.language.cues import read

# What many repositories are called, and what people mostly mean by the word is something else.
_COMMON = frozenset(
    """admin agent agents api app apps auth backend bin bot build cli client code common config console core dashboard
    data database demo deploy design dev docs engine example examples frontend hub infra lib main mobile model monorepo
    notes plugin plugins project projects repo sandbox scripts sdk server service services shared site skills source
    src sync test tests tmp tools ui utils web website work worker workspace""".split()
)
_NAMING = frozenset({"repo", "repository", "project", "codebase"})


def is_ordinary_word(name: str, text: str) -> bool:
    """ "The git cli" and "update the docs" name no project. "The cli repo" and "move the blog" do."""
    if not (name.isascii() and name.isalpha()):
        return False
    words = read(text).words
    places = [place for place, word in enumerate(words) if word == name.lower()]
    if places and all(place + 1 < len(words) and words[place + 1] in _NAMING for place in places):
        return False

    is_vocabulary = bool(read(name).classes)
    is_capitalised = f" {name.capitalize()}" in text
    return name.lower() in _COMMON or (is_vocabulary and not is_capitalised)
