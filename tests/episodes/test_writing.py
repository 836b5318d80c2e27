import csv
import io
import json
import os
import pty
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from episodes import InputError, Record, Records, Scheme, Span, labelled_sentences, read, write
from episodes.formats import terminal
from episodes.text.markup import nested_pieces
from episodes.text.schemes import merge_adjacent, spans_from_tags

LABELS = ["city", "art-film", "人名"]
texts = st.one_of(st.text(min_size=1), st.text("a '=+\",;\t\r\n😀杭\u0301", min_size=1))
tokens = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)


@st.composite
def text_records(draw):
    text = draw(texts.filter(str.strip))
    offsets = st.integers(0, len(text))
    spans = draw(st.lists(st.builds(Span, offsets, offsets, st.sampled_from(LABELS))))
    return Record(text) if draw(st.booleans()) else Record(text).with_spans(spans)


@st.composite
def word_records(draw):
    tag = st.sampled_from(["O", *(f"{prefix}-{label}" for prefix in "BI" for label in LABELS)])
    words, tags = zip(*draw(st.lists(st.tuples(tokens, tag), min_size=1, max_size=8)), strict=True)
    return Record.from_words(words, spans_from_tags(tags))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@pytest.mark.parametrize(
    ("name", "to"),
    [("a.jsonl", None), ("a.jsonl.gz", None), ("a.csv", None), ("a.json", "label-studio")],
)
@given(records=st.lists(text_records() | word_records(), min_size=1, max_size=3))
def test_any_text_and_its_spans_round_trip(folder, name, to, records):
    write(records, folder / name, to)
    assert [(one.text, one.spans) for one in read(folder / name)] == [
        (one.text, one.spans) for one in records
    ]


@pytest.mark.parametrize("scheme", Scheme)
@given(records=st.lists(word_records(), min_size=1, max_size=3))
def test_words_round_trip_through_conll_in_every_scheme(folder, scheme, records):
    write(records, folder / "a.conll", scheme=scheme)
    for before, after in zip(records, read(folder / "a.conll"), strict=True):
        assert after.tokens == before.tokens
        assert after.spans == (
            merge_adjacent(before.spans, before.text) if scheme == "io" else before.spans
        )


def test_raw_text_keeps_its_spans_in_conll(tmp_path):
    record = Record("From 1998-99. 在杭州。").with_spans(
        [Span(10, 12, "year"), Span(15, 17, "city")]
    )
    write([record], tmp_path / "a.conll")
    assert list(labelled_sentences(read(tmp_path / "a.conll"))) == list(
        labelled_sentences([record])
    )


def test_half_an_emoji_survives_json(tmp_path):
    write([Record("cut \ud83d")], tmp_path / "a.jsonl")
    assert read(tmp_path / "a.jsonl")[0].text == "cut \ud83d"


def test_no_csv_cell_is_a_formula_and_late_fields_get_a_column(tmp_path):
    first = Record("=1+1").with_spans([Span(0, 4, "x")])
    write([first, Record("@a", fields={"+note": " -2", "n": -2})], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, one, two = csv.reader(file)
    assert header == ["'+note", "n", "text", "mentions", "spans"]
    assert one[2:4] == ["'=1+1", "'=1+1 (x)"]
    assert two[:3] == ["' -2", "-2", "'@a"]
    assert read(tmp_path / "a.csv")[1].fields["+note"] == " -2"


MARKUP = '<script>alert(1)</script> [red]x[/red] :smile: \x1b[2J &amp; "'
MARKED = Record(MARKUP).with_spans([Span(0, 8, '"><img src=x>')])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = {}, ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] = dict(attributes)

    def handle_data(self, data):
        self.text += data


def test_text_stays_text_in_a_page_and_a_notebook(tmp_path):
    write([MARKED], tmp_path / "a.html")
    for html in (
        (tmp_path / "a.html").read_text(),
        Records([MARKED])._repr_html_(),
        MARKED._repr_html_(),
    ):
        page = Page(html)
        assert MARKUP in page.text
        assert not {"script", "img"} & page.tags.keys()
        assert page.tags["mark"]["data-label"] == '"><img src=x>'


def test_text_stays_text_in_a_terminal():
    screen = io.StringIO()
    terminal.show([MARKED], Console(file=screen, force_terminal=True, color_system="standard"))
    assert "[red]x[/red] :smile:" in screen.getvalue()
    assert "\x1b[2J" not in screen.getvalue()
    assert "\x1b[1;36m[<script>]" in screen.getvalue()


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.conll", "a.html"])
def test_a_failure_leaves_the_old_output_whole(tmp_path, name):
    def failing():
        yield from [Record("a")] * 10_000
        raise InputError("bad line")

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="bad line"):
        write(failing(), tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.parametrize("name", ["a.spacy", "a.parquet", "a.ann", "a.docx", "a.XML.gz"])
def test_an_ending_that_cannot_be_written_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        write([MARKED], tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a", "a.txt", "a.json", "a.v2"])
def test_an_ending_that_promises_nothing_gets_json_lines(tmp_path, name):
    write([MARKED], tmp_path / name)
    assert json.loads((tmp_path / name).read_text())["text"] == MARKUP


def test_a_flat_format_says_what_it_dropped(tmp_path, caplog):
    nested = Record("Bank of Graz").with_spans([Span(0, 12, "org"), Span(8, 12, "city")])
    write([nested], tmp_path / "a.conll")
    assert "cannot hold overlaps, so 1 spans" in caplog.text


@pytest.mark.parametrize("to", ["jsonl", "csv", "conll", "html", "label-studio"])
def test_no_escape_code_reaches_a_terminal(to):
    screen, terminal = pty.openpty()
    words = ["\x1b[2J", "\x9b2J", "\x07"]
    write([Record.from_words(words, [Span(0, 1, "\x1b]0;")])], os.ttyname(terminal), to)
    os.write(terminal, b"THE END")
    content = b""
    while not content.endswith(b"THE END"):
        content += os.read(screen, 10_000)
    shown = content.decode()
    os.close(screen)
    os.close(terminal)
    assert "2J" in shown
    assert not {"\x1b", "\x9b", "\x07"} & set(shown)


KILLED = """
import os, signal
from episodes import stream, write
def records():
    yield from stream("-")
    os.kill(os.getpid(), signal.SIGKILL)
write(records(), "out.%s")
"""


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_a_kill_leaves_no_text_behind(tmp_path, ending):
    command, environment = [sys.executable, "-c", KILLED % ending], {**os.environ, "TMPDIR": "."}
    done = subprocess.run(command, input=b"private\n" * 10_000, cwd=tmp_path, env=environment)
    assert (done.returncode, list(tmp_path.iterdir())) == (-9, [])


def test_writing_keeps_the_mode_and_removes_the_drafts_of_killed_runs(tmp_path):
    (tmp_path / "a.jsonl").touch(0o600)
    (tmp_path / ".a.jsonl.0123abcd.partial").write_text("private")
    write([MARKED], tmp_path / "a.jsonl")
    assert [(one.name, one.stat().st_mode & 0o777) for one in tmp_path.iterdir()] == [
        ("a.jsonl", 0o600)
    ]


@given(record=text_records())
def test_a_page_marks_each_character_with_all_of_its_spans(record):
    held, marks = [], []
    for before, span, opens in nested_pieces(record.text, record.spans or ()):
        held += [set(marks)] * len(before)
        assert opens or marks.pop() == span
        marks += [span] * opens
    spans = record.spans or ()
    end = max((one.end for one in spans), default=0)
    assert held == [{one for one in spans if one.start <= at < one.end} for at in range(end)]
