import json
import re
import shutil

from playwright.sync_api import expect

import metal

MIXED = "😀👩‍⚕️ 她在服用阿司匹林 and <b>ibuprofen</b> daily"
MARKUP = "<img src=x onerror=alert(1)>"
DOSE = "Take 20 mg of omeprazole."
# The lowest contrast of any text on show with what lies behind it, by WCAG's formula.
CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (colours) => {
    for (const one of colours) (canvas.fillStyle = one), canvas.fillRect(0, 0, 1, 1);
    const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (node) => [...node.childNodes].some((one) => one.data?.trim());
  const ratios = [...document.body.querySelectorAll("*:not(:disabled, :disabled *)")]
    .filter((node) => node.checkVisibility() && hasText(node))
    .map((node) => light([...behind(node), getComputedStyle(node).color]) / light(behind(node)));
  return Math.min(...ratios.map((one) => Math.max(one, 1 / one)));
}"""


def test_from_an_upload_to_a_tagger(serve, visit, pool, saved, demo, cli, tmp_path):
    ann = visit(serve())
    ann["[name=pool]"].set_input_files(pool(MIXED, *(one.text for one in demo.pool[:30])))
    ann["[name=types]"].fill("drug: a medicine\n\ndose, symptom")
    ann["#setup button"].click()
    ann.sees("#source", "Chosen")
    ann.finds("阿司")
    ann.drag("阿", "林")
    ann.gives("drug")
    ann.word("ibuprofen").click()
    assert ann.marks == ["阿司匹林drug"]
    ann.gives("symptom")
    assert ann["#sentence b"].count() == 0
    ann.answers()
    ann.sees("#counts", "1 labelled")
    ann.finds("20 mg of omeprazole")
    ann.press(*["ArrowLeft"] * 9, "ArrowRight", "ArrowRight", "[")
    ann.gives("dose")
    ann.press("Shift+ArrowRight", "Shift+ArrowLeft", "ArrowRight", "ArrowRight")
    ann.gives("drug")
    ann.answers()
    ann.sees("#counts", "2 labelled")
    assert saved() == [
        [("阿司匹林", "drug"), ("ibuprofen", "symptom")],
        [("20 mg", "dose"), ("omeprazole", "drug")],
    ]
    ann.answers("s")
    ann.sees("#counts", "1 skipped")

    ann.press("x")
    (tmp_path / "bad.jsonl").write_text('{"text": "a", "spans": []}\n{"text": "b", "spans": [[0')
    ann["#import"].set_input_files(tmp_path / "bad.jsonl")
    ann.sees("#file-news", "bad.jsonl, line 2: not valid JSON")
    metal.write(demo.pool[30:50], tmp_path / "earlier.conll")
    ann["#import"].set_input_files(tmp_path / "earlier.conll")
    ann.sees("#file-news", "Imported 20")
    ann.sees("#estimating", "Being worked out")
    ann.press("Escape", "t")
    ann["[name=name]"].fill(MARKUP)
    ann.press("Enter")
    ann.sees("#types", MARKUP)
    expect(ann["dialog[open]"]).to_have_count(0)
    ann["#try"].fill("Give her 5 mg of warfarin.")
    ann.sees("#tried", "warfarindrug")
    ann.sees("#advice", "The next 20 sentences should bring")
    expect(ann["#estimating"]).to_be_empty()
    for scheme in ("light", "dark"):
        ann.page.emulate_media(color_scheme=scheme)
        assert 4.5 <= ann.page.evaluate(CONTRAST) < 10

    ann["[data-opens=files]"].click()
    for name in ("labels", "tagger"):
        with ann.page.expect_download() as download:
            ann[f"#export-{name}"].click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    labelled = metal.read(tmp_path / "labels.jsonl")
    assert (len(labelled), labelled[0].fields["labelled_by"]) == (22, ["Ann"])
    tagged = json.loads(cli("tag", "tagger.zip", "pool.txt").out.splitlines()[0])
    assert "ibuprofen" in [span["text"] for span in tagged["spans"]]


def test_slips_do_no_harm(serve, visit, pool, saved):
    ann = visit(serve(pool(DOSE, "A far longer line, " * 15, "Short.", "Also short.")))
    ann.press("u")
    ann.sees("#saved", "no answer to undo")
    place = ann["#accept"].bounding_box()
    ann.finds("Take")
    ann.drag("20", "mg")
    ann.gives("dose")
    ann.drag("20", "of")
    assert ann.marks == ["20 mg ofdose"]
    ann.page.reload()
    ann.sees("#sentence", "20 mg ofdose")
    ann.press("Control+z")
    assert ann.marks == ["20 mgdose"]
    ann.page.evaluate("performance.now = () => 1e9")  # so no time passes after the next appears
    ann.answers()
    ann.sees("#source", "Chosen")
    ann.press("Enter")
    ann.page.reload()
    ann.sees("#counts", "1 labelled")
    assert (saved(), ann["#accept"].bounding_box()) == ([[("20 mg", "dose")]], place)

    for last, expected in (("Escape", "dose"), ("Enter", "drug")):
        ann.press("h")
        ann["#answers button"].click()
        ann.sees("#source", "Your earlier answer")
        ann.gives("drug")
        ann.answers(last)
        expect(ann["#source"]).not_to_contain_text("earlier")
        assert saved() == [[("20 mg", expected)]]
    ann.sees("#saved", "Saved")
    ann.press("u")
    ann.sees("#source", "Undone: these are its labels again")
    assert (ann.marks, saved()) == (["20 mgdose"], [[("20 mg", "dose")]])


def test_a_failed_or_hanging_save_shows_and_is_tried_again(serve, visit, pool, saved, tmp_path):
    ann = visit(server := serve(pool("One.", "Two.", "Three.")))
    server.kill()
    ann.sees("#problem", "Offline")
    ann.answers()
    ann.sees("#problem", "Not saved")
    expect(ann["#problem"]).to_be_in_viewport()
    server.start()
    ann["#retry"].click()
    ann.sees("#counts", "1 labelled")
    ann.sees("#source", "Chosen")
    ann.page.route("**/api/answers?*", lambda route: route.fetch(), times=1)  # with no reply
    ann.answers()
    expect(ann["#saved"]).to_have_text("Saving…")
    ann.sees("#problem", "Not saved: the server does not answer")
    ann["#retry"].click()
    expect(ann["#problem"]).to_be_hidden()
    assert len(server.call("history?labeller=Ann")[1]["rows"]) == len(saved()) == 2
    server.kill()
    shutil.rmtree(tmp_path / "project")
    pool("Another project.")
    server.start()
    ann.sees("#sentence", "Another")


def test_two_people_at_once_and_a_review(serve, visit, pool, saved):
    server = serve(pool(DOSE, "Take 20 mg of zinc."), "drug,dose", "--overlap=1")
    ann, bo = visit(server), visit(server, "Bo")
    texts = [one["#sentence .word"].all_inner_texts() for one in (ann, bo)]
    assert texts[0] != texts[1]
    for round in range(2):
        for person, last in ((ann, "mg"), (bo, "of")):
            person.sees("#sentence", texts[(person is bo) ^ round][-2])
            person.clears()
            person.drag("20", last)
            person.gives("dose")
            person.answers()
    bo.sees("#to-review", "2")
    bo.press("v")
    bo.sees("#agreement", "dose0")
    bo["#items button"].first.click()
    for left in ("1", re.compile("^$")):
        bo.sees("#others", "AnnTake 20 mgdose")
        bo.drag("20", "mg")
        bo.answers()
        bo.sees("#to-review", left)
    assert saved() == [[("20 mg", "dose")]] * 2


def test_touch_in_a_narrow_window_and_an_input_method(serve, visit, pool, saved):
    window = {"viewport": {"width": 320, "height": 640}, "has_touch": True}
    ann = visit(serve(pool(DOSE, "她在服用阿司匹林。")), **window)
    device = ann.page.context.new_cdp_session(ann.page)
    ann.finds("Take")
    points = [ann.word(one).bounding_box() for one in ("20", "mg")]
    for kind, own in (("Start", points[:1]), ("Move", points[1:]), ("End", [])):
        touches = [{"x": one["x"] + 9, "y": one["y"] + 9} for one in own]
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    ann["#choices"].get_by_text("dose").tap()
    ann.word("omeprazole").tap()
    assert ann.marks == ["20 mgdose"]
    assert ann.page.evaluate("document.documentElement.scrollWidth") == 320
    ann["#accept"].tap()
    ann.sees("#counts", "1 labelled")

    queries = []
    ann.page.on("request", lambda one: "/search?" in one.url and queries.append(one.post_data_json))
    ann.press("/")
    composing = {"text": "a si", "selectionStart": 4, "selectionEnd": 4}
    device.send("Input.imeSetComposition", composing)
    ann.page.wait_for_timeout(400)
    device.send("Input.insertText", {"text": "阿司"})
    ann.sees("#results mark", "阿司")
    assert ([one["text"] for one in queries], saved()) == (["阿司"], [[("20 mg", "dose")]])


def test_triggers_their_arguments_and_their_roles(serve, visit, pool, tmp_path):
    text = "Yesterday Maria hosted the guests at home."
    ann = visit(serve(pool(text), "Welcome,Visit", model="events"))
    for name, roles in (("Welcome", f"host, {MARKUP}"), ("Visit", "host")):
        ann["#types"].get_by_text(name).click()
        ann["[name=roles]"].fill(roles)
        ann.press("Enter")
        expect(ann["#type"]).to_be_hidden()
    ann.finds("Maria")
    ann.drag("hosted", "hosted")
    ann.gives("Welcome")
    ann.sees("#events button", "Maria")  # drafted for the new trigger
    ann.press("a")
    ann.sees("#sentence .trigger", "hosted")
    ann.clears()
    ann.drag("home", "home")
    ann.gives("host")
    ann.drag("the", "guests")
    ann.gives(MARKUP)
    ann.press("Escape")
    ann.gives("Visit")
    expect(ann["#events button"]).to_have_text("hostedVisit→homehost")
    ann.press("u")
    ann.answers()
    ann.sees("#counts", "1 labelled")
    ann["#types"].get_by_text("Welcome").click()
    ann.page.get_by_label("The role <").fill("guest")
    ann.press("Enter")
    expect(ann["#type"]).to_be_hidden()
    ann["#types"].get_by_text("Welcome").click()
    ann["#merge"].click()
    expect(ann["#types li"]).to_have_count(1)
    [[event]] = [record.events for record in metal.Project(tmp_path / "project").labelled()]
    assert (event.label, [(one.text, one.label) for one in event.arguments]) == (
        "Visit",
        [("the guests", "guest"), ("home", "host")],
    )
    ann["#try"].fill(text)
    ann.sees("#tried .links", "hosted →")


def test_no_key_discards_labels_unseen(serve, visit, pool, saved, tmp_path):
    text = "She left the Bank of Graz today."
    spans = [[13, 25, "drug"], [21, 25, "dose"]]
    (tmp_path / "labels.jsonl").write_text(json.dumps({"text": text, "spans": spans}) + '\n"Bare"')
    ann = visit(serve(pool(text)))
    ann.press("x")
    ann["#import"].set_input_files(tmp_path / "labels.jsonl")
    ann.sees("#file-news", "Left out of the import: 1 records")
    ann.press("Escape")
    ann.answers()
    ann.sees("#source", "imported meanwhile")
    ann.gives("symptom")
    ann.answers()
    ann.sees("#waiting", "Every sentence has an answer")
    ann.press("h")
    ann["#answers button"].click()
    ann.sees("#source", "Your earlier answer")
    ann.answers("s")
    ann.sees("#saved", "kept")
    assert saved() == [[("Bank of Graz", "symptom"), ("Graz", "dose")]]


def test_spans_that_nest_cross_a_break_or_lie_within_a_word(serve, visit, pool, saved):
    ann = visit(serve(pool("Take 65mg. Stop antibiotics at once.")))
    ann.finds("Take")
    ann.drag("65", "65")
    ann.gives("dose")
    ann.press(".")
    ann.sees("#sentence", "once")
    ann.word("antibiotics").click()
    ann.press("c")
    ann.drag("b", "s")
    ann.gives("drug")
    ann.page.keyboard.down("Shift")
    ann.drag("Take", "once")
    ann.page.keyboard.up("Shift")
    ann.gives("symptom")
    assert ann["#sentence mark mark"].count() == 2
    ann.answers()
    ann.sees("#waiting", "Every sentence has an answer")
    whole = "Take 65mg. Stop antibiotics at once"
    assert saved() == [[(whole, "symptom"), ("65", "dose"), ("biotics", "drug")]]
