"""A wording keeps to the facts. Its ordinary words may be the model's own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.extract.grounding import keeps_sense, keeps_to

SOURCE = "Priya says accountants only open spreadsheets, so CSV it is for receipts: 120 rows, two files, in out/q1.csv"


@pytest.mark.parametrize(
    "text",
    [
        "Export receipts as CSV, since the finance staff work in a spreadsheet program.",
        "Receipts go into 2 CSVs of 120 rows, at `out/q1.csv`.",
        "Follow Priya's advice: Keep receipts CSV-based.",
    ],
)
def test_ordinary_words_are_free(text):
    assert keeps_to(text, SOURCE)


@pytest.mark.parametrize(
    "text",
    [
        "Export receipts as XML.",
        "Export receipts for Excel.",
        "Mallory wants receipts as CSV.",
        "Use parquet for receipts.",
        "Export receipts in 12 rows.",
        "Export receipts in three files.",
        "Export receipts to out/q2.csv.",
        "Export receipts with `export`.",
        "Send receipts to https://example.com/x",
        "Receipts 用 xml 导出",
        "Solder is a valuable commodity.",
    ],
)
def test_names_numbers_and_paths_are_not(text):
    assert not keeps_to(text, SOURCE)


@pytest.mark.parametrize(
    ("said", "text", "holds"),
    [
        ("Never push without asking me.", "Ask before pushing.", True),
        ("Never push without asking me.", "Do not push unless asked.", True),
        ("Never push without asking me.", "Push without asking.", False),
        ("Never push without asking me.", "Push freely.", False),
        ("We don't need mutation tests for components.", "Components need no mutation tests.", True),
        ("Drop the v1 endpoint.", "Do not keep the v1 endpoint.", True),
        ("Keep the v1 endpoint.", "Do not keep the v1 endpoint.", False),
        ("Keep the v1 endpoint.", "Never document the v1 endpoint.", False),
        ("Only keep the v1 endpoint.", "Do not keep the v1 endpoint.", False),
        ("Keep the v1 endpoint.", "Remove the v1 endpoint.", False),
        ("Remove the v1 endpoint.", "Keep the v1 endpoint.", False),
        ("Don't skip the linter.", "Always run the linter.", True),
        ("Why did you skip the linter again?", "Always run the linter.", True),
        ("Take SQLite, not Postgres.", "Choose SQLite rather than Postgres.", True),
        ("Take SQLite, not Postgres.", "Choose Postgres rather than SQLite.", False),
        ("I prefer tabs over spaces.", "Prefer spaces over tabs.", False),
        ("不要在周五发布新版本。", "在周五发布新版本", False),
        ("不要在周五发布新版本。", "周五不发布新版本", True),
    ],
)
def test_negations_are_neither_added_nor_lost(said, text, holds):
    assert keeps_sense(text, said, said) == holds


@given(
    st.lists(st.sampled_from(SOURCE.split()), max_size=8),
    st.from_regex(r"zq[a-z]{0,4}[A-Z0-9_/][a-z]{1,4}", fullmatch=True),
    st.data(),
)
def test_one_foreign_name_spoils_any_text(words, foreign, data):
    words.insert(data.draw(st.integers(0, len(words))), foreign)

    assert not keeps_to(" ".join(words), SOURCE)
