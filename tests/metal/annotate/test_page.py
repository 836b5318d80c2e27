import json
import zipfile

from playwright.sync_api import expect

import metal

MIXED = "😀👩‍⚕️ 她在服用阿司匹林 and <b>ibuprofen</b> daily"
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=60_000)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def accept(page, total):
    press(page, "Enter")
    expect(page.locator("#counts")).to_contain_text(f"{total} labelled")
    expect(page.locator("#sentence .word").first).to_be_visible()


def find(page, text):
    """Opens a sentence, and clears its draft."""
    press(page, "/")
    page.fill("#query", text)
    page.locator("#results button", has_text=text).first.click()
    expect(page.locator("#source")).to_have_text("Drafted by the model")
    while page.locator("#sentence mark").count():
        press(page, "ArrowDown", "Delete")


def drag(page, start, end):
    page.locator("#sentence").get_by_text(start, exact=True).hover()
    page.mouse.down()
    page.locator("#sentence").get_by_text(end, exact=True).hover()
    page.mouse.up()


def give_type(page, name):
    press(page, page.locator("#choices button", has_text=name).locator("kbd").inner_text())


def spans(tmp_path, text):
    [record] = [one for one in metal.Project(tmp_path / "project").labelled() if text in one.text]
    return [(span.text, span.label) for span in record.spans]


def test_from_raw_text_to_a_tagger(page, serve, demo, cli, tmp_path):
    lines = [MIXED, *(record.text for record in demo.pool[:30])]
    (tmp_path / "notes.txt").write_text("\n".join(lines), "utf-8")
    server = serve(tmp_path / "notes.txt")
    page.goto(server.address)
    expect(page.locator("#source")).to_contain_text("Chosen")

    find(page, "阿司")
    drag(page, "阿", "匹")
    drag(page, "匹", "林")
    give_type(page, "drug")
    page.locator("#sentence").get_by_text("ibuprofen").click()
    give_type(page, "symptom")
    assert page.locator("#sentence b").count() == 0
    accept(page, 1)
    assert spans(tmp_path, "😀") == [("阿司匹林", "drug"), ("ibuprofen", "symptom")]

    find(page, "20 mg of omeprazole")
    press(page, *["ArrowLeft"] * 9, "ArrowRight", "ArrowRight", "[")
    give_type(page, "dose")
    press(page, "Shift+ArrowRight", "Shift+ArrowLeft", "ArrowRight", "ArrowRight")
    give_type(page, "drug")
    server.kill()
    press(page, "Enter")
    expect(page.get_by_role("alert").first).to_contain_text("Not saved")
    server.start()
    page.click("#retry")
    expect(page.locator("#counts")).to_contain_text("2 labelled")
    assert spans(tmp_path, "omeprazole") == [("20 mg", "dose"), ("omeprazole", "drug")]

    page.reload()
    expect(page.locator("#source")).to_contain_text("Chosen")
    press(page, "h")
    page.locator("#answers button", has_text="😀").click()
    expect(page.locator("#source")).to_have_text("Your earlier answer")
    press(page, "ArrowDown")
    give_type(page, "drug")
    press(page, "Enter")
    expect(page.locator("#source")).to_contain_text("Chosen")
    assert spans(tmp_path, "😀")[1] == ("ibuprofen", "drug")
    press(page, "u")
    expect(page.locator("#source")).to_contain_text("Undone")
    assert spans(tmp_path, "😀")[1] == ("ibuprofen", "symptom")
    press(page, "Enter")
    expect(page.locator("#source")).to_contain_text("Chosen")
    press(page, "s")
    expect(page.locator("#counts")).to_contain_text("1 skipped")

    metal.write(demo.pool[30:50], tmp_path / "earlier.conll")
    press(page, "x")
    page.set_input_files("#import", tmp_path / "earlier.conll")
    expect(page.locator("#file-news")).to_contain_text("Imported 20")
    press(page, "Escape", "t")
    page.get_by_label("Name").fill(MARKUP)
    press(page, "Enter")
    expect(page.locator("#types")).to_contain_text(MARKUP)
    expect(page.locator("dialog[open]")).to_have_count(0)  # until then, the page takes no text
    page.fill("#try", "Give her 5 mg of warfarin.")
    expect(page.locator("#tried")).to_contain_text("warfarindrug")
    expect(page.locator("#f1")).not_to_be_empty()
    expect(page.locator("#advice")).to_contain_text("The next 20 sentences should bring")

    page.get_by_role("button", name="Import and export").click()
    for name in ("labels", "tagger"):
        with page.expect_download() as download:
            page.click(f"#export-{name}")
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert len(metal.read(tmp_path / "labels.jsonl")) == 22
    zipfile.ZipFile(tmp_path / "tagger.zip").extractall(tmp_path)
    tagged = json.loads(cli("tag", "tagger", "notes.txt").out.splitlines()[0])
    assert ("ibuprofen", "drug") in [(span["text"], span["label"]) for span in tagged["spans"]]


def test_keys_count_however_slow_the_server_is(page, serve, demo, tmp_path):
    metal.write(demo.pool[:5], tmp_path / "pool.jsonl")
    page.goto(serve(tmp_path / "pool.jsonl").address)
    expect(page.locator("#source")).to_contain_text("Chosen")
    held = []
    page.route("**/api/status", lambda route: None)
    page.route("**/api/answers", lambda route: held.append(route), times=1)
    press(page, "Enter", "Enter", "u")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("#source")).to_contain_text("Undone")
    assert not metal.Project(tmp_path / "project").labelled()
    press(page, "Enter")
    expect(page.locator("#source")).to_contain_text("Chosen")
    assert len(metal.Project(tmp_path / "project").labelled()) == 1


def test_triggers_and_their_arguments(page, serve, tmp_path):
    (tmp_path / "news.txt").write_text("Yesterday Maria hosted the guests at home.\nIt rained.")
    server = serve(tmp_path / "news.txt", "Welcome", model="events")
    page.goto(server.address)
    page.locator("#types button").click()
    page.fill("[name=roles]", f"host, {MARKUP}")
    press(page, "Enter")
    expect(page.locator("#type")).to_be_hidden()
    find(page, "Maria")
    drag(page, "hosted", "hosted")
    expect(page.locator("#events button")).to_contain_text("Maria")  # drafted for the new trigger
    press(page, "a")
    expect(page.locator("#sentence .trigger")).to_have_text("hosted")
    while page.locator("#sentence mark").count():
        press(page, "ArrowDown", "Delete")
    drag(page, "Maria", "Maria")
    give_type(page, "host")
    drag(page, "the", "guests")
    give_type(page, MARKUP)
    press(page, "+")
    accept(page, 1)
    [[event]] = [record.events for record in metal.Project(tmp_path / "project").labelled()]
    assert (event.text, event.label) == ("hosted", "Welcome")
    assert [(one.text, one.label) for one in event.arguments] == [
        ("Maria", "host"),
        ("the guests", MARKUP),
        ("the guests", "host"),
    ]


def test_no_key_discards_labels_unseen(page, serve, tmp_path):
    text = "She left the Bank of Graz today."
    spans = [[13, 25, "drug"], [21, 25, "dose"]]
    (tmp_path / "pool.txt").write_text(text)
    (tmp_path / "labels.jsonl").write_text(json.dumps({"text": text, "spans": spans}) + '\n"Bare"')
    page.goto(serve(tmp_path / "pool.txt").address)
    expect(page.locator("#source")).to_contain_text("Chosen")
    press(page, "x")
    page.set_input_files("#import", tmp_path / "labels.jsonl")
    expect(page.locator("#file-news")).to_contain_text("Left out of the import: 1 records")
    press(page, "Escape")
    expect(page.locator("#sheet")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#source")).to_contain_text("imported meanwhile")
    expect(page.locator("#overlapping")).to_contain_text("Graz")
    give_type(page, "symptom")
    press(page, "Enter")
    expect(page.locator("#sentence")).to_contain_text("Every sentence has an answer")
    press(page, "h")
    page.locator("#answers button", has_text=text[:8]).click()
    expect(page.locator("#source")).to_have_text("Your earlier answer")
    expect(page.locator("#sheet")).to_be_focused()
    press(page, "s")
    expect(page.locator("#saved")).to_contain_text("kept")
    [record] = metal.Project(tmp_path / "project").labelled()
    assert [(one.text, one.label) for one in record.spans] == [
        ("Bank of Graz", "symptom"),
        ("Graz", "dose"),
    ]


def test_spans_that_nest_and_that_cross_a_guessed_break(page, serve, tmp_path):
    (tmp_path / "pool.txt").write_text("Take 65mg. Stop at once.")
    page.goto(serve(tmp_path / "pool.txt").address)
    expect(page.locator("#source")).to_contain_text("Chosen")
    find(page, "Take")
    drag(page, "65", "65")
    give_type(page, "dose")
    press(page, ".")
    expect(page.locator("#sentence")).to_contain_text("once")
    page.keyboard.down("Shift")
    drag(page, "Take", "once")
    page.keyboard.up("Shift")
    give_type(page, "symptom")
    press(page, "Enter")
    expect(page.locator("#sentence")).to_contain_text("Every sentence has an answer")
    assert spans(tmp_path, "Take") == [("Take 65mg. Stop at once", "symptom"), ("65", "dose")]
