import csv
import gzip
import json

import pytest

from episodes import InputError, limits, read, read_ontology, stream


def mentions(records):
    return [[(span.text, span.label) for span in record.spans] for record in records]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


ROWS = [[("Ida", "B-who"), ("Berg", "I-who"), ("left", "O")], [("to", "O"), ("Graz", "B-city")]]
EXPECTED = [[("Ida Berg", "who")], [("Graz", "city")]]


def columns(row, header="", gap="\n"):
    return header + gap.join(
        "".join(row.format(word=w, tag=t, s=s, n=n) + "\n" for n, (w, t) in enumerate(one, 1))
        for s, one in enumerate(ROWS, 1)
    )


WORD_ROWS = {
    "tabs": columns("{word}\t{tag}"),
    "spaces": columns("{word}   {tag} "),
    "commas": columns("{word},{tag}"),
    "semicolons": columns("{word}; {tag}"),
    "pipes": columns("{word}|{tag}"),
    "quoted": columns('"{word}","{tag}"'),
    "tag first": columns("{tag}\t{word}"),
    "conll 2003": columns("{word} NNP B-NP {tag}", "-DOCSTART- -X- -X- O\n\n"),
    "confidence last": columns("{word}\t{tag}\t0.9"),
    "numbered words": columns("{n}\t{word}\t{tag}"),
    "numbered words, no gaps": columns("{n}\t{word}\t{tag}", gap=""),
    "comments": columns("{word} {tag}", "# newdoc\n# text = a b c\n", "\n# id 2\n"),
    "many gaps": columns("{word}\t{tag}\t", "\n\n", "\t\n \n\n"),
    "lower case": columns("{word}\t{tag}")
    .replace("B-", "b-")
    .replace("I-", "i-")
    .replace("O", "o"),
    "crlf": columns("{word}\t{tag}").replace("\n", "\r\n"),
    "cr": columns("{word}\t{tag}").replace("\n", "\r"),
    "header": columns("{word},{tag}", "Word,Tag\n", ",\n"),
    "header, other order": columns("{tag};X;{word}", "LABEL;POS;TOKEN\n", ";;\n"),
    "sentence ids": columns("{s},{word},{tag}", "sentence_id,words,labels\n", ""),
    "sentence ids, empty rows": columns("{s},{word},{tag}\n,,", "Sentence,Word,Tag\n", ""),
    "sentence ids, no header": columns("{s},{word},{tag}", gap=""),
    "title": columns("{s};{word};{tag}", "My labels;;\n;;\nSentence #;Word;Tag\n", ""),
    "a tag column for parts of speech": columns("{word},NN,{tag}", "word,tag,ner\n"),
    "an empty first column": columns(",{word},{tag}", "Sentence,Word,Tag\n"),
    "document ids": columns("7 {word} {tag}"),
    "header over plain names": columns("{word},{tag}", "Word,Entity\n")
    .replace("B-", "")
    .replace("I-", ""),
    "text and label": columns("{word},{tag}", "text,label\n"),
    "pandas index": ","
    + "sent_id,word,tag\n0,1,Ida,B-who\n1,1,Berg,I-who\n2,1,left,O\n3,2,to,O\n4,2,Graz,B-city\n",
}


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.csv"])
@pytest.mark.parametrize("layout", WORD_ROWS)
def test_a_word_a_row_is_recognised_from_the_content(parse, layout, name):
    records = parse(name, WORD_ROWS[layout])
    assert [record.tokens for record in records] == [[w for w, _ in one] for one in ROWS]
    assert mentions(records) == EXPECTED


@pytest.mark.parametrize("separator", "\t ,;")
def test_words_that_look_like_syntax_are_words(parse, separator):
    words = ["#tag", '"', ",", ";", "#", "NA", "word", "O", '"', "1"]
    text = "".join(f"{word}{separator}O\n" for word in words) + f"Graz{separator}B-city\n"
    assert parse("a.txt", text)[0].tokens == [*words, "Graz"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("plain_lines", [0, 40_000])
def test_encodings_also_where_the_first_accent_comes_late(parse, encoding, plain_lines):
    text = "Nothing odd here.\n" * plain_lines + "Zoë said “olá” in Århus.\n"
    assert parse("a.txt", text, encoding)[-1].text == "Zoë said “olá” in Århus."


def test_chinese_windows_files_and_an_explicit_encoding(parse):
    text = "她在深圳训练模型，然后回到北京的家里。"
    assert parse("a.txt", text, "gb18030")[0].text == text
    assert parse("a.txt", "Привет", "koi8-r", encoding="koi8-r")[0].text == "Привет"


TEXT, SPAN = "🎉 Visit Graz now", {"start": 8, "end": 12}
WORDS, TAGS = ["🎉", "Visit", "Graz", "now"], ["O", "O", "B-city", "O"]


def task(start, end, **more):
    value = {"start": start, "end": end, "text": "Graz", "labels": ["city"]}
    result = [{"type": "labels", "value": value}, {"type": "choices", "value": {"choices": ["x"]}}]
    cancelled = {"was_cancelled": True, "result": []}
    return {"data": {"text": TEXT}, "annotations": [{"result": result}, cancelled], **more}


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "spans": [{**SPAN, "label": "city"}]},
        {"Text": TEXT, "Spans": [{"Start": "8", "End": 12.0, "Label": " city"}]},
        {"text": TEXT, "spans": [{"start": 7, "end": 13, "label": "city", "text": "Graz"}]},
        {
            "text": TEXT,
            "tokens": [{"text": "🎉"}],
            "spans": [{**SPAN, "label": "city"}],
            "answer": "accept",
        },
        {"text": TEXT, "label": [[8, 12, "city"]]},
        {"text": TEXT, "labels": [[8, 12, "city"], [8, 12, "city"]]},
        {"text": TEXT, "entities": [{"start_offset": 8, "end_offset": 12, "label": "city"}]},
        {"text": TEXT, "label": [{**SPAN, "text": "Graz", "labels": ["city"]}]},
        {"tokens": WORDS, "ner_tags": TAGS},
        {"words": WORDS, "labels": ["O", "O", "city", "O"]},
        {"text": TEXT, "tokens": WORDS, "tags": TAGS, "label": "travel"},
        {"sentence": TEXT, "tags": " ".join(TAGS)},
        task(8, 12),
        task(9, 13),
    ],
)
@pytest.mark.parametrize("layout", ["lines", "array", "indented"])
def test_json_layouts(parse, row, layout):
    content = {
        "lines": lines(row, row) + "\n",
        "array": json.dumps([row, row]),
        "indented": json.dumps([row, row], indent=1),
    }[layout]
    records = parse("data", content)
    assert mentions(records) == [[("Graz", "city")]] * 2
    assert records[0].text == TEXT


def test_no_spans_field_is_not_the_same_as_no_spans(parse):
    drafts = {**task(8, 12), "annotations": [], "predictions": task(8, 12)["annotations"]}
    rejected = {"text": "c", "spans": [], "answer": "reject"}
    records = parse("a.jsonl", lines({"text": "a"}, {"text": "b", "spans": []}, rejected, drafts))
    assert [record.spans for record in records] == [None, (), None, None]


def test_overlapping_spans_are_all_kept_the_longer_first(parse):
    spans = [[8, 12, "city"], [0, 4, "x"], [0, 12, "org"]]
    records = parse("a.jsonl", lines({"text": "Bank of Graz", "label": spans}))
    assert mentions(records) == [[("Bank of Graz", "org"), ("Bank", "x"), ("Graz", "city")]]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n7,"NA, or ""none""\nat all"\n8,None\n',
        'Notes for May;\n;\nid;text\r\n7;"NA, or ""none""\nat all"\r\n;\r\n8;None',
        'sep=|\nid| TEXT\n7| "NA, or ""none""\nat all"\n8| None\n',
        'id\ttext\t\n7\t"NA, or ""none""\nat all"\t\n8\tNone\t\n',
    ],
)
def test_tables_with_a_text_column(parse, content):
    assert [record.to_json() for record in parse("a.csv", content)] == [
        {"id": "7", "text": 'NA, or "none"\nat all'},
        {"id": "8", "text": "None"},
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,text,words", "1,Two words,2"),
        ("id,text,form", "1,她头痛,A"),
        ("text,label", "Her type,O"),
    ],
)
def test_a_table_of_texts_is_not_taken_for_a_word_a_row(parse, header, row):
    expected = dict(zip(header.split(","), row.split(","), strict=True))
    assert [one.to_json() for one in parse("a.csv", f"{header}\n{row}\n{row}\n")] == [expected] * 2


def test_fields_that_only_sound_like_labels_pass_through(parse):
    rows = [
        {"text": "a b", "tags": ["e-mail", "x"], "labels": [{"name": "bug"}]},
        {"text": "a b", "words": ["key"], "label": "positive"},
    ]
    assert [record.to_json() for record in parse("a.jsonl", lines(*rows))] == rows


def test_quotes_in_a_tsv_that_are_not_syntax_stay(parse):
    records = parse("a.tsv", 'text\tid\n"Go," she said\t1\n"Never closed\t2\nlast\t3\n')
    assert [record.text for record in records] == ['"Go," she said', '"Never closed', "last"]


def test_lists_that_pandas_wrote_into_cells(parse):
    content = "tokens,ner_tags\n\"['to', 'Graz']\",\"['O', 'B-city']\"\n"
    assert mentions(parse("a.csv", content)) == [[("Graz", "city")]]


@pytest.mark.parametrize(
    "text",
    [
        "The word is out\nFill in this form\nIt has two words\n",
        "Take B-12 now\n",
        "Take B-12 now\nGive aspirin daily\n",
        "Blood type O\nHeart rate normal\n",
        "The text says so\nA label fell off\n",
        "Plan B\nVitamin E\nSize M\n",
        "[1] A note\n{x} is a set\n",
        "Words, text, and more\nA second line\n",
        "  indented\u2028 and\x0cspaced  \n",
        "Send an e-mail\nBuy a T-shirt\nTake the U-Bahn\n",
        "word, tag, label\nThese are terms that we use.\n",
        "我 爱 北 京\n天 安 门 前\n",
    ],
)
def test_prose_stays_prose(parse, text):
    assert [record.text for record in parse("a.txt", text)] == text.split("\n")[:-1]


def test_folders_gzip_and_whole_files(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "a.txt").write_bytes(b"one\r\n\r\ntwo\r\n")
    (tmp_path / "more/b.txt.gz").write_bytes(gzip.compress(b"three"))
    (tmp_path / ".hidden.txt").write_text("no")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0")
    assert [(record.text, record.fields["file"]) for record in read(tmp_path)] == [
        ("one", "a.txt"),
        ("two", "a.txt"),
        ("three", "more/b.txt.gz"),
    ]
    assert read(tmp_path, whole_file=True)[0].text == "one\r\n\r\ntwo\r\n"


def test_options_override_what_is_recognised(parse):
    two = "Graz\tB-city\tB-place\n"
    assert mentions(parse("a.conll", two, tag_column="3")) == [[("Graz", "place")]]
    assert mentions(parse("a.conll", "T\tB-cell\n", scheme="io")) == [[("T", "B-cell")]]
    assert parse("a.conll", two, format="text")[0].text == two.strip()
    assert parse("a.csv", "id,note\n1,hi\n", text_column="Note")[0].text == "hi"


GOOD = '{"text": "fine"}\n'


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.jsonl", GOOD + '{"text": "cut', 2, "not valid JSON"),
        ("a.jsonl", GOOD + "\n[1]\n", 3, "must be an object"),
        ("a.jsonl", GOOD + '{"note": "x"}', 2, "--text-column"),
        ("a.jsonl", GOOD + '{"text": 5}', 2, "must be a string"),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": ["O", "O"]}', 1, "1 words but 2 tags"),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": []}', 1, "1 words but 0 tags"),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": [3]}', 1, "is a number"),
        ("a.jsonl", '{"text": "ab", "spans": [[0, 3, "x"]]}', 1, "outside the text"),
        ("a.jsonl", '{"text": "ab", "spans": [[1, 1, "x"]]}', 1, "does not end after"),
        ("a.jsonl", '{"text": "ab", "spans": [{"start": 0, "end": 1}]}', 1, "one label"),
        ("a.jsonl", '{"text": "ab", "spans": "a"}', 1, "must be a list"),
        (
            "a.jsonl",
            lines({"text": "a", "tokens": ["a"], "tags": ["B-x"], "spans": []}),
            1,
            "disagree",
        ),
        ("a.json", json.dumps([task(8, 12), task(2, 6)]), 1, "record 2.*says that it holds 'Graz'"),
        ("a.json", '[\n{"text": "a"},\n{"text" "b"}\n]', 3, "not valid JSON"),
        ("a.txt", "a\tO\nb\tB-x\nc\nd\tO\ne\tO\nf\tO\n", 3, "no tag"),
        ("a.txt", "a O\nb B-x\nc I-x\nd x\ne O\n", 4, "no prefix"),
        ("a.txt", "a O\nb B-x\nNew York B-x\nd O\ne O\n", 3, "3 columns"),
        ("a.csv", "id,text\n1,fine\n2,one, two\n", 3, "put quotes around"),
        ("a.csv", 'id,text\n1,"never closed\n2,b\n', 3, "quote"),
        ("a.conll", "a\tB-x\tB-y\n", None, "--tag-column"),
        ("a.csv", "id,note\n1,hi\n", None, "id, note with --text-column"),
        ("a.xlsx", b"PK\x03\x04" + bytes(range(256)), None, "not a valid Excel workbook"),
        ("a.spacy", b"not zlib", None, "not a valid .spacy file"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), None, "not a text file"),
        ("a.ann", "T1\tcity 0 4\tGraz\n", None, "need their text"),
        ("a.json", "[" * 200_000, 1, "limit of 100 levels"),
        ("a.json", "[\n" * 1000, 101, "limit of 100 levels"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 500 + "]" * 500 + "}", 1, "limit of 100 levels"),
        ("a.csv", "text,spans\na," + "[" * 5000, 2, "limit of 100 levels"),
        ("a.csv", "tokens\n['a' 'b' ... 'z']", 2, "cut short"),
        ("a.csv", "tokens,ner_tags\n['a' 'b'],[0 1]", 2, "is a number"),
        ("a.txt.gz", gzip.compress(b"word " * 1000)[:-12], None, "damaged"),
        ("a.parquet", b"PAR1\x15 cut short", None, "not valid parquet"),
    ],
)
def test_bad_input_names_the_file_the_line_and_the_cause(parse, name, content, line, cause):
    place = f"{name}, line {line}: " if line else f"{name}: "
    with pytest.raises(InputError, match=f"{place}.*{cause}"):
        parse(name, content)


def test_a_record_past_the_limit_is_refused(parse):
    with pytest.raises(InputError, match=r"line 2: .*limit of 50,000,000 characters"):
        parse("a.txt", "fine\n" + "x" * (limits.RECORD_CHARACTERS + 1))


def test_records_come_before_the_file_is_read_to_its_end(tmp_path):
    (tmp_path / "a.jsonl").write_text(GOOD * 1000 + "broken")
    assert next(stream(tmp_path / "a.jsonl")).text == "fine"


def test_unread_labels_cannot_fail(parse):
    [record] = parse("a.jsonl", '{"text": "ab", "spans": [[0, 9, "x"]]}', labels=False)
    assert record.to_json() == {"text": "ab"}


@pytest.mark.slow
def test_every_public_corpus_reads_with_no_options(data_folder):
    with (data_folder / "counts.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            sizes = [len(record.spans) for record in stream(data_folder / row["file"])]
            assert (len(sizes), sum(sizes)) == (int(row["sentences"]), int(row["spans"])), row


@pytest.mark.parametrize("samples", ["inputs", "exports"])
def test_the_sample_files_beside_the_corpora(beside_data, cli, samples):
    folder = beside_data(samples)
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if line := expected.get("refused_at_line"):
            assert f"{name}, line {line}:" in cli("convert", folder / name, status=2).err
            continue
        rows = [json.loads(line) for line in cli("convert", folder / name).out.splitlines()]
        found = [[r["text"][s["start"] : s["end"]], s["label"]] for r in rows for s in r["spans"]]
        assert found == expected["mentions"], name
        assert len(rows) == expected.get("labelled", len(rows)), name


def test_brackets_within_strings_are_no_nesting(parse):
    row = {"text": '\\"[{' * 500}
    assert parse("a.jsonl", lines(row)) == parse("a.json", json.dumps([row], indent=1))


@pytest.mark.parametrize(
    "content",
    [
        "[" * 5000,
        "".join(" " * depth + "a:\n" for depth in range(500)),
        "&a [*a]",
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)),
    ],
)
def test_yaml_past_the_limits_is_refused(tmp_path, content):
    (tmp_path / "a.yaml").write_text(content)
    with pytest.raises(InputError, match=r"a\.yaml: .* limit"):
        read_ontology(tmp_path / "a.yaml")


@pytest.mark.parametrize("line", ["\x1b[31mERROR\x1b[0m disk", "a\x1b]0;é\x07 b\x1b"])
def test_a_log_with_escape_codes_is_text(parse, line):
    assert [one.text for one in parse("a.log", f"{line}\n" * 3)] == [line] * 3


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("a.csv", "", ""), ("a.txt", "\n", "\n"), ("a.csv", "Here it is:\n\n", "\nAnything else?\n")],
)
@pytest.mark.parametrize("content", ["id,text\n1,Graz\n", '{"text": "Graz"}\n', "Graz\tB-city\n"])
def test_a_code_fence_around_data_is_no_record(parse, name, before, after, content):
    records = parse(name, f"{before}```csv\n{content}```\n{after}")
    assert [record.text for record in records] == ["Graz"]


def test_a_code_fence_within_text_or_a_cell_stays(parse):
    assert len(parse("a.md", '```\n{"text": "a"}\n```\nAs you see.\n')) == 4
    assert parse("a.csv", 'id,text\n1,"see\n```\nx\n```\n"\n')[0].text == "see\n```\nx\n```\n"


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.conll"])
@pytest.mark.parametrize("options", [{}, {"whole_file": True}])
@pytest.mark.parametrize("content", ["", "\ufeff \n\n"])
def test_an_empty_file_is_reported(parse, caplog, name, content, options):
    parse(name, content, **options)
    assert f"{name} is empty" in caplog.text


def test_a_type_named_like_a_yaml_value_stays_a_name(tmp_path):
    (tmp_path / "a.yaml").write_text("no: a refusal\n1: a digit\n")
    assert read_ontology(tmp_path / "a.yaml") == {"no": "a refusal", "1": "a digit"}
