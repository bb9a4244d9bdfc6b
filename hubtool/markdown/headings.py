"""Reads a heading as people write it: in any case, with emphasis, numbers or emoji, and dates in several spellings."""

import re
from datetime import date

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

_WORD = re.compile(r"[^\W_]+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_LEAD = r"[\W_]{0,20}(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
# 03/10/2026 is March to some and October to others, so it is not read as a date.
_DATES = (
    r"(?P<year>\d{4})[-/.年‑–](?P<month>\d{1,2})[-/.月‑–](?P<day>\d{1,2})日?",
    r"(?P<day>\d{1,2})\.(?P<month>\d{1,2})\.(?P<year>\d{4})",
    rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    rf"{_DAY}\.? {_MONTH},? (?P<year>\d{{4}})",
)


def words(text: str) -> str:
    """The letters and digits of `text`, in lower case, with single spaces between the words."""
    return " ".join(_WORD.findall(text.casefold()))


def heading_starts(title: str, name: str) -> bool:
    """A number in front of the title counts for nothing, unless the name has it too."""
    return any(text.startswith(words(name)) for text in (words(title), words(title).lstrip("0123456789 ")))


def heading_date(title: str) -> tuple[date | None, str]:
    """The date that a title starts with, and the text after it."""
    title = " ".join(title.split())
    for spelling in _DATES if any(map(str.isdigit, title)) else ():
        if found := re.match(rf"{_LEAD}{spelling}(?!\d)[\]*_`]*", title, re.IGNORECASE):
            month = found["month"].lower()
            try:
                day = date(
                    int(found["year"]), _MONTHS.index(month) + 1 if month in _MONTHS else int(month), int(found["day"])
                )
            except ValueError:
                break
            return day, title[found.end() :].strip(" -–—:,")
    return None, ""
