"""Output for people who read or share it: the table of mentions, redaction and the HTML page."""

import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from episodes import Event, InputError, Record, Span, mentions, read, redact, write

AWKWARD = ["=1+1", "007", "1/2", "a\x01b", "_x0041_", "北京"]
SALE = Event(4, 8, "Sell", 0.5, (Span(0, 3, "seller"), Span(9, 11, "text"), Span(16, 18, "text")))
NEWS = Record("Ann sold it and me", fields={"ID": "n1"}, source="news.csv").with_events([SALE])


def whole(text, label="thing"):
    return Record(text).with_spans([Span(0, len(text), label)])


def test_an_event_has_a_column_for_each_role(tmp_path):
    write([NEWS], tmp_path / "tagged.jsonl")
    frame = mentions([Record("none", (), source="news.csv"), NEWS])
    assert frame.to_dict("records") == [
        {"file": "news.csv", "record": 1, "id": "n1", "text": "sold", "type": "Sell", "start": 4}
        | {"end": 8, "score": 0.5, "context": NEWS.text, "seller": "Ann", "text (role)": "it; me"}
    ]
    assert len(mentions(read(tmp_path / "tagged.jsonl"))) == 1
    assert list(mentions([]).columns) == list(frame.columns)[:-2]


def test_cells_stay_text(tmp_path):
    write(map(whole, AWKWARD), tmp_path / "a.xlsx")
    _, *cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["D"]
    assert [(unescape(one.value), one.data_type) for one in cells] == [(t, "s") for t in AWKWARD]
    write(map(whole, AWKWARD), tmp_path / "a.tsv", "mentions")
    with (tmp_path / "a.tsv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["text"] for row in rows] == ["'=1+1", *AWKWARD[1:]]


def test_a_cell_too_long_for_excel_is_refused_and_not_cut(tmp_path):
    with pytest.raises(InputError, match=r"write \.csv"):
        write([whole("a" * 40_000)], tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_stand_ins_are_the_same_in_every_record():
    records = [whole(name, "person") for name in ("Ann Lee", "Bo", "ANN\nLEE")]
    texts = [one.text for one in redact([*records, NEWS], stand_ins=True)]
    assert texts[:3] == ["[person 1]", "[person 2]", "[person 1]"]
    assert texts[3] == "[seller 1] [Sell 1] [text 1] and [text 2]"
    with pytest.raises(InputError, match="not been tagged"):
        redact([Record("Ann")])


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 5)), max_size=5))
def test_redaction_leaves_all_other_words_and_no_part_of_a_mention(places):
    words = list("甲乙丙丁戊己庚辛壬癸子丑")
    spans = [Span(start, min(start + size, len(words)), "x") for start, size in places]
    record = Record.from_words(words, spans)
    record.fields["title"] = record.text
    [clean] = redact([record])
    hidden = {words[at] for one in spans for at in range(one.start, one.end)}
    assert set(words) & set(repr([clean.to_json(), clean.source])) == set(words) - hidden
    assert {one.text for one in clean.spans} == ({"[x]"} if spans else set())


def test_the_page_counts_and_filters_by_type(tmp_path, page):
    odd = '</style>"<b>'
    both = Record("Ann met Bo").with_spans([Span(0, 3, "person"), Span(8, 10, odd)])
    write([both, whole("Cy", "person"), Record("none", ())], tmp_path / "a.html")
    page.set_content((tmp_path / "a.html").read_text("utf-8"))
    assert page.locator("label").all_inner_texts() == [" all 3", " person 2", f" {odd} 1"]
    page.check("#type-1")
    assert page.locator("p:visible").all_inner_texts() == ["Ann met Bo"]
    colours = page.locator("mark").evaluate_all(
        "all => all.map(one => getComputedStyle(one).backgroundColor)"
    )
    assert colours[0] == "rgba(0, 0, 0, 0)" != colours[1]
