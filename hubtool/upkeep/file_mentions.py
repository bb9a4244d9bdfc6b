"""Which files a memory names, and whether it expects them to be there."""

import re
from collections.abc import Iterator

from hubtool.extract.items.wording import files_in
from hubtool.store.state import Memory

_REMOVING = (
    r"\b(?:remov|delet|drop|deprecat|retir|renam|replac|obsolet|unused|rid of|rm\b|gitignor|avoid|no longer"
    r"|lösch|entfern|ersetz|umbenenn|vermeid|elimin|borr|quit|evit|évit|supprim|remplac|renomm|apag|exclu[ia])"
    r"|[删刪移廢废棄弃]|避免|削除|消[すし]"
)
# These govern what follows them: "instead of a.py" is about avoiding it, and "a.py instead of Redis" is not.
_AVOIDING = (
    r"\b(?:never|not|no|don[’']?t|stop|without|instead of|rather than|away from|out of|ignor\w*|skip\w*|kill\w*"
    r"|mov(?:e|ed|ing)|merg(?:e|ed|ing)|fold|inline|split|switch\w* from|migrat\w* from"
    r"|nie|niemals|nicht|kein\w*|statt|nunca|não|jamais|pas|en vez de|em vez de|au lieu de)\b"
    r"|不要|不用|[别別]|禁止"
)
_WRITING = (
    r"\b(?:creat|add|writ|generat|scaffold|introduc|extract|implement|new\b|put\b|plac(?:e|ing)\b|make\b|start|draft"
    r"|save|document|restor|bring back|into\b|will\b|going to|later\b|(?:should|to) (?:go|live)|go(?:es)? in"
    r"|erstell|anleg|schreib|neue|hinzu|crea|añad|agreg|escrib|nuev|cré|ajout|écri|nouve|cri[ae]|adicion|escrev|nov[oa]\b)"
    r"|新[增建規]|[创創]建|建立|[写寫]|添加|加入|作成|追加|書"
)
_CLAUSE_END = re.compile(r"[;；。]|\b(?:because|since|but|so that|weil|porque|parce)\b|因[为為]")


def named_files(memory: Memory) -> list[str]:
    """Those found when it was said and those in its present text. A name that the person edited out is gone."""
    found = [file for file in memory.remembered.files if not memory.worded_by_hand or file in memory.text]
    files = (file.removeprefix("./") for file in (*found, *files_in(memory.text)))
    return [file for file in dict.fromkeys(files) if not re.match(r"[/~\\]|\w:|(?:.*/)?\.\./", file)]


def is_unwanted(memory: Memory, file: str) -> bool:
    """The memory is about removing or avoiding the file, so its absence is as it should be."""
    return any(
        re.search(_REMOVING, f"{before} {after}") or re.search(_AVOIDING, before) or "ない" in after
        for before, after in _surroundings(memory, file)
    )


def is_to_be_written(memory: Memory, file: str) -> bool:
    return memory.kind == "todo" or any(re.search(_WRITING, " ".join(words)) for words in _surroundings(memory, file))


def _surroundings(memory: Memory, file: str) -> Iterator[tuple[str, str]]:
    """The words before and after the file in each clause that names it. Other files' names are no words."""
    said = [] if memory.worded_by_hand else [evidence.quote for evidence in memory.evidence[:1]]
    for text in (memory.text, *said):
        for name in sorted({file, *files_in(text)}, key=len, reverse=True):
            text = text.replace(name, " \0 " if name == file else " ")
        for clause in _CLAUSE_END.split(text.casefold()):
            before, found, after = clause.rpartition("\0")
            if found:
                yield before, after
