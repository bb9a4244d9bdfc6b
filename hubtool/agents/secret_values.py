"""Secrets that are known by the name they are given: in a variable, a flag, a setting or a sentence."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

_PASSWORD_WORDS = (
    *("senha", "contraseña", "mot de passe", "kennwort", "wachtwoord", "hasło", "пароль"),
    *("密码", "密碼", "口令", "パスワード", "비밀번호", "비번"),
)
_KEY_WORDS = ("secret", "token", "key", "auth", "salt", "密钥", "密鑰", "金鑰", "令牌", "トークン", "토큰")
_LOGIN_WORDS = ("credentials", "creds", "login", "log in", "logged in", "sign in", "signin", "account")
# How each name starts, in lower case.
NAMES = ("pass", "pw", "psk", "pin is", "pin:", "pin=", *_LOGIN_WORDS, *_PASSWORD_WORDS, *_KEY_WORDS)

_NAME = (
    rf"(?P<password>pass(?:wor[dt]|wd|phrase|code)|{'|'.join(_PASSWORD_WORDS)})|(?P<short>pass|pwd?|psk)|(?P<pin>pin)"
    rf"|{'|'.join(_KEY_WORDS)}"
)
_SUFFIX = r"(?:\d{1,2}|[_-](?:\d{1,2}|prod\w{0,7}|stag\w{1,3}|dev|test|live|local|new|old|admin|root|base|value|data))?"
_CLOSE = r"""(?:\\?["'`*\]]){0,3}"""
# Markup and line breaks around the sign count for nothing, so tidying redacted text cannot bring a secret to light.
_SIGN = (
    rf"{_CLOSE}(?:: ?\w{{1,9}} (?==))?(?:\s{{0,80}}(?::=|=>|->|→|[=:：](?![=:]))(?:\*\*(?!\*))?"
    r"""|>(?=[^<\n]{1,200}</)|,?\s{1,20}["']?value["']?[:=])\s{0,80}"""
)
_LINK = r"is|was|to|be|as|with|are|now|remains|reads|é|es|est|ist|lautet|è|это|[-–—=]"
_ASIDE = r"(?: (?:for|of|on|in|to|at|do|da|de|del|für|от|для)(?: [\w.@'`-]{1,30}){1,4}?)?"
_PROSE = (
    rf"{_CLOSE}(?:{_ASIDE}(?:"
    r"(?: (?:should|will|has|been|is|was|now|still|(?:re)?set|changed|updated|rotated|defaults)){0,3}"
    rf"\s{{1,80}}(?:{_LINK})(?: (?:now|just|still|actually|currently|set to))?:?|'s|:)\s{{1,80}}"
    r"""| ?[(（](?=[`"'][^\s`"']{1,80}[`"'][)）])| ?(?:已?[改设設][为為成]|[是为為は는은])[:：]? ?)"""
)
_TO_VALUE = (
    rf"(?<!etc/)(?i:(?:{_NAME}){_SUFFIX})"
    rf"""(?:(?P<sign>{_SIGN})|(?P<prose>{_PROSE})|(?P<space>[ \t]{{1,9}})|(?P<call>["']?[(,] ?)(?=["']))"""
)
_BARE = r"[!#-%*+\--:=?-Z^_a-z~\u00c0-\u04ff]"
_VALUE = (
    r"""\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)|(?:\\?["'`“「]|\*\*(?!\*))?"""
    # Punctuation belongs to the value unless the next setting follows it.
    rf"(?P<bare>{_BARE}(?:{_BARE}|[&;,|^()\[\]{{}}<>](?={_BARE})(?![/:.]|[\w.-]{{1,40}}[=:]|\w+ \w+=)){{0,99}})"
)
_SETTER = r"\bset(?:x|env)?(?: -\w+)? \S*\Z"  # `setx NAME value`, `npm config set NAME value`
# A name near which a secret may stand, and the words on either side of it in the same sentence or command.
_NEAR = (
    rf"(?i:(?:(?P<password>pass(?:wor[dt]|wd|phrase)|{'|'.join(_PASSWORD_WORDS)})"
    rf"|(?<![.\"])(?P<login>{'|'.join(_LOGIN_WORDS)})(?!:\")"
    r"|secrets?|token|auth(?= )|(?:(?<=api.)|(?<=api)|(?<=access.)|(?<=license.)|(?<=(?-i:[A-Z]_)))key"
    r"|[^\0-~]+)(?![a-z]))"
    r"""(?P<after>(?:[ \t]?(?!&&)(?:[^\s.;。"]++|"(?!,")"""
    r"|[.;](?:(?!\s)|(?= (?i:(?:the|its) new|it(?: is|.s) now)\b))){1,9}+){0,11}+)"
)
_TABLE = r"[\w *]{1,30}\|[^\n]{0,200}\n[-|: ]{3,300}\r?\n((?:\|[^\n]{0,400}\n?){1,50})"  # from a heading on
_REACH = 200  # characters
_BEFORE = r"""(?<![^\s"'`])([^\s"'`]{6,80})["'`*]{0,2}\Z"""  # "use X as the password"
_ARTICLE = r" (?:as|is|was|for) (?:the|my|our|your|a|its) (?:\w{1,20} ){0,2}\Z"
_WORD = (
    r"""(?<![^\s"'`(*=|:（])(?:(?<=[`"'])|(?=[^\s"'`]{0,80}?[\d!-]))"""
    r"""[\w!#$%&@^+~/][\w!#$%&@^+~/.*-]{5,200}+=*(?![^\s"'`),;|）。，])"""
)
_LINKED = r"""(?:\b(?:is|was|to|as|now|currently|with|from)|[(|,:/（为為是])[ "'`*]{0,4}\Z"""
# From the name to a quoted value, in "password `X`" and "password that I set for it is `X`". Empty if the value leads.
_STATED = r"""(?:\w+(?:,? (?:I|we|you|that|which|for|of|in|from)\b.*\b(?:is|was|now|to)| \|)? ["'`])?"""
_TECHNICAL = (
    r"(?i)[\w-]*(?:sha-?\d|md5|base\d\d|aes|rsa\d|argon2|pbkdf2|oauth|auth0|utf|25519|x509|pkcs|[hre]s256|2fa|e2e|i18n)"
    r"|1password|.*(?:/|\.[a-z]{2,})|[\d.]+\w{0,2}$"
    r"|[#@~+$]|[a-f\d]{7,10}$|[a-z]{1,6}[_-]\d+$|\d+[_-][a-z]"
)
# What names a secret instead of being one: a variable, a placeholder, a call, a path, or the mask.
_NOT_LITERAL = (
    r"[<{%(\[*\\=#…]\D|[<{(\[*\\=]|\$(?:[{($]|env:|[\w.]+$|[A-Z_]+\b)|\.\.|[~.]?/\w+(?:[/.-]|$)|[~.]/|[A-Za-z]:[\\/]|\w+://|:\w+$"
    r"|(?i:(?:\w{1,12}[_-])?xxx|your[_-]|redacted|example|changeme|placeholder)"
    r"|(?:\w{1,40}\.)?[A-Za-z_.:?!]{1,80}(?:\d\d[a-z]*|256)?[(\[<]"
    r"|\W+$|_\w+\.|(?:os|process|secrets|var|env|self|this)\.|[A-Z][A-Z\d]{0,30}(?:_[A-Z][A-Z\d]{0,30}){1,9}$"
    r"|[\d.:-]{0,3}$"
)
_WORD_OF_THE_TRADE = (
    r"(?i:\w*(?:ed|ing|ly|[ts]ion|[ai]ble|ment|ness|less|ive|ory)|.*(?:passw(?:or)?d|pwd|token|key|secret)s?|pass"
    r"|true|false|null|none|nil|yes|not|str|string|bool|boolean|bytes|text|any|number|int|varchar|option|optional|await"
    r"|async|new|wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|same|different|weak|strong|short|long|fine|okay|good"
    r"|bad|set|reset|unset|sent|hidden|shown|known|unknown|gone|lost|broken|(?:in)?secure|safe|unsafe|public|private|there"
    r"|here|this|that|them|these|what|which|where|when|with|from|will|just|only|also|still|never|always|something|nothing"
    r"|plain|plaintext|cleartext|random|default|stale|ready|done|work|works|login|match|change|expire|hash|bcrypt|field"
    r"|input|value|below|above|again|enough|unique|present|absent|necessary|temporary|user|users|use|the|env|stdin)"
)
_JOINED = (
    r"(?i)pass(?:w|phr)|(?:db|store|key|require|ssh|admin|user|root)p(?:ass|w)|token|secret|masterauth"
    r"|(?:api|access|secret|private|auth|app)key"
)
_KEY_NAME = (
    r"(?i)secret|token|salt|pass|pw|psk|_auth|x-auth|masterauth|[^\0-~]"
    r"|(?:api|access|private|account|auth|sign|crypt|master|licen[sc]e|app|client|admin"
    r"|subscription|hmac|jwt|role)\w{0,4}[ _-]?key"
)
_VERSION_SIZE_OR_FILE = r"(?i)v?\d+(?:\.\d+)+|\d+-?[a-z]{1,10}$|[\w/.-]+\.[a-z]{1,4}(?::\d+)?$|[\d.:/-]+$"


class Certainty(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # worth a mask, but not a refused commit
    SURE = 2


class Value(NamedTuple):
    kind: str
    start: int
    end: int
    certainty: Certainty


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def literal(value: str) -> Certainty:
    """How sure it is that a value is a password, where nothing else could stand."""
    if compiled(_NOT_LITERAL).match(value) or "[redacted]" in value:
        return Certainty.NONE
    return Certainty.DOUBTFUL if compiled(_WORD_OF_THE_TRADE).fullmatch(value) or len(value) < 6 else Certainty.SURE


def named_value(text: str, at: int) -> Value | None:
    """The secret that is given to the name which starts at `at`, or has one of its parts there."""
    name = compiled(_TO_VALUE).match(text, at)
    given = compiled(_VALUE).match(text, name.end()) if name else None
    if not name or not given:
        return None
    if name["pin"]:
        pin = compiled(r"""["'`]?(\d{4,8})(?![\w-]|\.\d)""").match(text, name.end())
        return Value("PIN", *pin.span(1), Certainty.DOUBTFUL) if pin and not text[at - 1 : at].isalpha() else None
    start, end = given.span("quoted" if given["quote"] else "bare")
    value = text[start:end] if given["quote"] else text[start:end].rstrip(".:?*")
    if len(value) < 4 or not (certainty := literal(value)):
        return None
    head = compiled(r"[\w.-]*").match(text[max(at - 40, 0) : at][::-1])
    prefix = head[0][::-1] if head else ""
    if prefix[-1:].isalpha() and text[at].islower() and not compiled(_JOINED).search(prefix + name[0]):
        return None  # bypass, monkey, oauth
    is_verb = name[0][:4].lower() == "pass" and not (name["prose"] or "").endswith(" is ")
    is_password = name["password"] or (name["short"] and (prefix.strip("-") or not is_verb))
    judge = _as_password if is_password else _as_key
    certainty = min(certainty, judge(value, prefix, name, given))
    if certainty and end - start == 100 and (rest := compiled(f"{_BARE}+").match(text, end)):
        value = text[start : rest.end()]
    return Value("password" if is_password else "key or token", start, start + len(value), certainty)


def nearby_values(text: str, at: int) -> Iterator[Value]:
    """What looks like a secret in the same breath as the name at `at`, however the two are joined."""
    if not (name := compiled(_NEAR).match(text, at, at + _REACH)):
        return
    article = None if name["login"] else compiled(_ARTICLE).search(text, max(at - 60, 0), at)
    before = article and compiled(_BEFORE).search(text, max(article.start() - 84, 0), article.start())
    last_word = compiled(r"\S*").match(text, name.end(), name.end() + _REACH) or name
    words = compiled(_WORD).finditer(text, name.start("after"), last_word.end())
    spans = [word.span() for word in words if word.start() < name.end()]
    yield from _cells_below(text, at)
    for start, end in [before.span(1), *spans] if before else spans:
        value, kind = text[start:end].rstrip(".*"), "password" if name["password"] else "key or token"
        if literal(value) and _is_meant(value, name, start):
            yield Value(kind, start, start + len(value), Certainty.DOUBTFUL)


def _cells_below(text: str, at: int) -> Iterator[Value]:
    """The column of a table whose heading stands at `at`."""
    if table := compiled(_TABLE).match(text, at):
        column = text.count("|", text.rfind("\n", 0, at) + 1, at)
        cell = compiled(rf"(?m)^(?:[^|\n]*\|){{{column}}}[ `*]*([^\s|`*]+)[ `*]*\|")
        for found in cell.finditer(text, *table.span(1)):
            if literal(found[1]) and _is_mixed(found[1]) and not compiled(_TECHNICAL).match(found[1]):
                yield Value("password", *found.span(1), Certainty.DOUBTFUL)


def _is_meant(value: str, name: re.Match[str], start: int) -> bool:
    """The less it looks like a secret, the closer it must be tied to the name."""
    text, is_password = name.string, bool(name["password"])
    gap, is_quoted = text[name.start() : start], text[start - 1 : start] in ("`", '"', "'")
    is_linked = not gap or bool(compiled(_LINKED).search(gap) and not compiled(r", \w+ \w+ ").search(gap))
    if is_drawn(value):
        return is_linked or is_password or not compiled(r"[a-f\d]{40}").fullmatch(value)  # a commit
    if is_password and is_quoted and compiled(_STATED).fullmatch(gap) and _is_password_word(value):
        return True
    if not _is_mixed(value) or compiled(_TECHNICAL).match(value):
        return is_linked and is_quoted and _is_phrase(value) and (is_password or gap[-2:-1] == "(")
    if compiled(r"[_.-]").search(value) and not (is_password and is_quoted and is_linked) and not _is_random(value, 8):
        return False  # a name in code
    if name["login"]:
        return gap.rstrip("`\"' ").endswith(("/", ":", " with", " and"))  # after a user's name
    return is_password + is_quoted + is_linked >= 2


def _is_password_word(value: str) -> bool:
    """Plain words, which count only where the sentence says outright that they are the password."""
    is_plain = compiled(r"[A-Za-z][a-z]+(?:-[a-z]+){2,}|[A-Za-z][a-z]+").fullmatch(value)
    return bool(is_plain) and not compiled(_WORD_OF_THE_TRADE).fullmatch(value)


def _as_password(value: str, prefix: str, name: re.Match[str], given: re.Match[str]) -> Certainty:
    sign, is_quoted = name["sign"] or "", bool(given["quote"])
    is_variable = sign == "=" and (name[0][:-1].isupper() or name[0][0].isupper() != bool(prefix))
    is_flag = prefix.startswith("-") and (name["space"] or sign == "=")
    if " " in value:
        is_literal = is_variable or is_flag or (sign and not value[0].isupper() and value.count(" ") < 6)
        return Certainty.DOUBTFUL if is_literal or (name["prose"] and given["quote"] != "`") else Certainty.NONE
    if _is_mixed(value):
        is_loose = (name["space"] or name["call"]) and not (is_flag or is_quoted)
        return Certainty.DOUBTFUL if is_loose and not _is_random(value, 10) else Certainty.SURE
    if compiled(_WORD_OF_THE_TRADE).fullmatch(value) or (name["short"] and not (is_variable or is_flag or is_quoted)):
        return Certainty.NONE
    if is_variable or is_flag:
        return Certainty.DOUBTFUL if name["space"] else Certainty.SURE
    if _is_phrase(value) or (value.isdigit() and len(value) > 5):
        return Certainty.SURE if sign or name["prose"] else Certainty.DOUBTFUL
    if name["call"] or (name["space"] and not (is_quoted and name[0].isupper())):
        return Certainty.NONE
    is_code = compiled(r"[._/(]|^[a-z]+[A-Z]" if is_quoted else r"[._/(]|[a-z][A-Z]").search(value) and not (
        is_quoted and given["quote"] != "`"
    )
    ends_clause = compiled(r"[ \t]{0,9}(?:$|[\r\n,;&)。，]|(?:and|but|for|on|if) )").match(given.string, given.end())
    is_apart = is_quoted or sign == "=" or ends_clause or given[0].endswith(".")
    return Certainty.DOUBTFUL if is_apart and not is_code else Certainty.NONE


def _as_key(value: str, prefix: str, name: re.Match[str], given: re.Match[str]) -> Certainty:
    """These words mean much else, so the value must look more like a secret, the looser it is tied to them."""
    if " " in value or len(value) < 6:
        return Certainty.NONE
    lead = given.string[max(name.start() - 14, 0) : name.start()]
    is_named = compiled(_KEY_NAME).search((prefix or lead.rstrip().rpartition(" ")[2] + " ") + name[0].split()[0])
    is_variable = name["sign"] == "=" and name[0][:-1].isupper()
    is_assigned = name["space"] and compiled(_SETTER).search(given.string, max(name.start() - 100, 0), name.start())
    if is_assigned and _is_random(value, 12):
        return Certainty.SURE
    if name["short"]:  # also a test's verdict, and a working folder
        is_secret = (name["sign"] or prefix) and _is_mixed(value) and not compiled(r"(?i)test|[/_:]|\.\w").search(value)
        return Certainty.SURE if is_secret else Certainty.NONE
    if not is_named:
        is_secret = _is_random(value, 20) and (is_variable or not compiled(r"[a-f\d-]+").fullmatch(value))
        is_public = compiled(r"(?i)pub|cache|idempot|sort|primary|gpg|host").search(lead)
        return Certainty.DOUBTFUL if is_secret and not is_public else Certainty.NONE
    if not (name["sign"] or prefix.startswith("-")):
        is_likely = name["prose"] and (_is_phrase(value) or ("secret" in name[0] and _is_mixed(value)))
        is_sure = _is_random(value, 12 if name["prose"] else 20)
        return Certainty.SURE if is_sure else Certainty.DOUBTFUL if is_likely else Certainty.NONE
    if _is_random(value, 12):
        return Certainty.SURE
    is_word = compiled(_WORD_OF_THE_TRADE).fullmatch(value)
    is_set = _is_mixed(value) or _is_phrase(value) or is_variable or (name["sign"] and given["quote"] in ('"', "'"))
    return Certainty.DOUBTFUL if is_set and not is_word else Certainty.NONE


def _is_mixed(value: str) -> bool:
    """Letters with digits or signs, as no word has, and no version, size or file's name either."""
    is_ordinary = compiled(_VERSION_SIZE_OR_FILE).match(value)
    return len(value) >= 6 and not is_ordinary and bool(compiled(r"\d|[!#$%&*@^+~].").search(value))


def _is_phrase(value: str) -> bool:
    """Words run together, or drawn by lot."""
    is_long = compiled(r"[a-z]{14,}|[a-z]{3,}(?:-[a-z]{3,}){3,}").fullmatch(value)
    return bool(is_long) and not compiled(_WORD_OF_THE_TRADE).fullmatch(value)


def is_drawn(value: str) -> bool:
    """So random that it can be no name, path, short hash or id of the usual kind."""
    is_known = compiled(r"[a-f\d]{0,23}$|[a-f\d]{8}-|.*(?:\.|/.*/|[_/-][a-z]{3,}(?:[_/-]|$))|[a-z]{3,}[/-]").match(
        value
    )
    return not is_known and _is_random(value, 12) and len(compiled(r"\d+").findall(value)) > 1


def _is_random(value: str, length: int) -> bool:
    """It goes back and forth between digits, capitals and small letters, as words and names do not."""
    if len(value) < length or not compiled(r"(?=\D*\d).*?[A-Za-z\d]{8}").match(value):
        return False
    kinds = [character.isdigit() + 2 * character.isupper() for character in value[:40] if character.isalnum()]
    return sum(first != second and (first, second) != (2, 0) for first, second in pairwise(kinds)) * 4 >= len(kinds)
