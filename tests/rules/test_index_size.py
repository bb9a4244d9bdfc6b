import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [("- a\r\n" * 200 + "\n", []), ("- a\n" * 201, ["MEMORY.md:201"]), (("好" * 1000 + "\n") * 10, ["MEMORY.md:9"])],
    ids=["at the limit", "lines", "bytes"],
)
def test_the_first_line_cut_off_is_named(places, text, expected):
    assert places("index-size", {"MEMORY.md": text, "other.md": text}) == expected
