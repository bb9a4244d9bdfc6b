"""What a command line would run."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.text.shell import parse, without_global_options


def programs(text, powershell=False):
    return [" ".join(without_global_options(call.layers[-1])) for call in parse(text, powershell) if call.words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a && b || c; d | e & f\ng", list("abcdefg")),
        ("A=1 sudo -u x env B=2 timeout 5 /usr/bin/git -C web push", ["git push"]),
        ("a 'b && c' \"d; e\" f\\;g # h; i", ["a b && c d; e f;g"]),
        ("a \\\n  b > out 2>&1 < in", ["a b"]),
        ("a \"$(b 'c)')\" `d` <(e)", ["b c)", "d", "e", "a $(…) $(…) $(…)"]),
        ("a '$(b)' \"\\$(c)\"", ["a $(b) $(c)"]),
        ("a <<'EOF' && b\nit's c\nEOF\nd", ["a", "b", "d"]),
        ("a -m \"$(cat <<'EOF'\nit's (b\nEOF\n)\" -c", ["cat", "a -m $(…) -c"]),
        ("bash <<EOF\na\nEOF", ["bash", "a"]),
        ("bash -lc 'a; b'", ["bash -lc a; b", "a", "b"]),
        ("for x in a b; do if c; then (d); fi; done; { e; }", ["c", "d", "e"]),
        ("find . -exec a {} + | xargs -I {} b", ["a {} +", "b"]),
        ("command -v a", ["command -v a"]),
        ("a 'never closed; b", ["a never closed; b"]),
    ],
)
def test_bash(text, expected):
    assert programs(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$env:A = '1'; $out = & 'C:\\Program Files\\Git\\git.exe' push `\r\n -f", ["git push -f"]),
        ("if (a) { b } else { npm.cmd i }", ["a", "b", "npm i"]),
        ("a -m @'\nit's; b\n'@; <# c #> d", ["a -m it's; b", "d"]),
        ('a "C:\\x\\"; b "`"; c"', ["a C:\\x\\", 'b "; c']),
        ("a -Id (b c) -d", ["b c", "a -Id $(…) -d"]),
        ("cmd /c npm i", ["cmd /c npm i", "npm i"]),
    ],
)
def test_powershell(text, expected):
    assert programs(text, powershell=True) == expected


@given(st.lists(st.text(st.characters(exclude_characters="\r")), max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    assert [call.words for call in parse(shlex.join(["a", *words]))] == [("a", *words)]


@given(st.lists(st.sampled_from([*"a '\"`$(){}<>|&;#\\\n@=", "$(" * 99, "<<", "eval ", "sh -c "])), st.booleans())
def test_broken_syntax_is_read_to_the_end(parts, powershell):
    assert all(call.words or call.environment for call in parse("".join(parts), powershell))
