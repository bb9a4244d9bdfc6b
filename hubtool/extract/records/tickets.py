"""What a piece of work is known by: its branch, and ticket ids as people and branches write them."""

import re

_NAMED = re.compile(r"(?<![\w.-])([A-Z][A-Z0-9]{1,9})-(\d{1,6})(?![\w]|[.-]\d)")
_NUMBERED = re.compile(r"\b(?:issue|ticket|bug|fixes|closes|resolves):? ?#(\d{1,6})\b|/issues/(\d{1,6})\b", re.I)
_IN_BRANCH = re.compile(r"(?:^|/)(?:([a-z]{2,8})-)?(\d{1,6})(?=[-_][^\W\d]|$)", re.I)
_STANDARDS = frozenset(
    "utf sha iso rfc cve cwe aes rsa ecdsa md gpt http tls ssl ipv es x pep adr cc gpl lgpl agpl bsd mit apache base "
    "crc utc gmt covid v pr phase step part round release version node python".split()
)
_KINDS_OF_BRANCH = frozenset("issue issues gh bug fix bugfix hotfix feat feature ticket task impl implement".split())


def feature_branch(name: str) -> str:
    """Empty for the trunk."""
    return "" if name in ("main", "master", "HEAD") else name


def tickets_in(text: str) -> list[str]:
    """`ENG-12` and `#481`, each once. Text without a space is also read as a branch's name."""
    found = [f"{name}-{number}" for name, number in _NAMED.findall(text) if name.lower() not in _STANDARDS]
    found += [f"#{said or linked}" for said, linked in _NUMBERED.findall(text)]
    for name, number in _IN_BRANCH.findall(text) if " " not in text and "://" not in text else ():
        if name.lower() in _KINDS_OF_BRANCH or not name:
            found.append(f"#{int(number)}")
        elif name.lower() not in _STANDARDS:
            found.append(f"{name.upper()}-{number}")
    return list(dict.fromkeys(found))
