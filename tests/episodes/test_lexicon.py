import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodes import InputError, Record, read_ontology
from episodes.ontology import describe
from episodes.text.windows import Cutting, windows


def found(text, **entry):
    lexicon = describe({"x": entry}).lexicon
    [window] = windows(Record(text), Cutting("runs", 400), labels=False)
    at = window.extents
    return [text[at[m.start][0] : at[m.end - 1][1]] for m in lexicon.matches(window.sentence)]


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("ASPIRIN, or aspirins", ["aspirin"], ["ASPIRIN"]),
        ("Vitamin  B 12 daily", ["vitamin b12", "b"], ["Vitamin  B 12", "B"]),
        ("no table, in to", ["notable", "into"], []),
        ("服用阿司匹林片", ["阿司匹林"], ["阿司匹林"]),
        ("O’Neill's ﬁle", ["O'Neill", "file"], ["O’Neill", "ﬁle"]),
    ],
)
def test_terms_match_whole_units_however_they_are_typed(text, terms, expected):
    assert found(text, terms=terms) == expected


@given(st.lists(st.text("abA", min_size=1, max_size=2), min_size=1, max_size=8), st.data())
def test_terms_are_found_wherever_a_plain_search_finds_them(words, data):
    runs = [" ".join(words[a:b]) for a in range(len(words)) for b in range(a + 1, len(words) + 1)]
    terms = data.draw(st.lists(st.sampled_from(runs), min_size=1, max_size=4))
    expected = [one for one in runs if one.lower() in map(str.lower, terms)]
    assert found(" ".join(words), terms=terms) == expected


def test_a_pattern_matches_whole_units():
    assert found("INV-123456, INV-1234567", patterns=r"INV-\d{6}") == ["INV-123456"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"patterns": "(a|aa)+$"}, "took over 1 s"),
        ({"patterns": "((a{300}){300}){300}"}, "over 100,000 repeats"),
        ({"patterns": ["("]}, "no regular expression"),
        ({"terms": "aspirin"}, r"no file aspirin; to list"),
        ({"terms": [{"a": 1}]}, "must be text"),
        ({"exact": True}, "needs terms or patterns"),
    ],
)
def test_what_cannot_be_used_is_named(entry, cause):
    with pytest.raises(InputError, match=cause):
        found("a" * 80 + "!", **entry)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\r\naspirin \r\n\r\nb, c\r\n".encode("utf-16")),
        ("a.csv", b'aspirin,\n,\n"b, c",\n'),
        ("a.csv", b"aspirin;\nb, c;\n"),
        ("a.csv", b'sep=,\nOur list\n\nTERM\naspirin\n"b, c"'),
        ("a.txt", b"# From the pharmacy\n```\naspirin\nb, c\n```"),
        ("a.json", b'["aspirin", "b, c"]'),
    ],
)
def test_a_file_of_terms_lies_beside_its_ontology(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "types.yaml").write_text(f"drug: {{terms: {name}}}")
    assert read_ontology(tmp_path / "types.yaml").lexicon.entries["drug"].terms == "aspirin\nb, c"


def test_an_empty_file_of_terms_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("\n")
    with pytest.raises(InputError, match="holds no list of terms"):
        describe({"drug": {"terms": tmp_path / "a.txt"}})
