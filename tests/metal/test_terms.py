import pytest

import metal

TYPES = {
    "drug": {"description": "the name of a medicine", "terms": ["aspirin", "green lotus"]},
    "invoice": {"patterns": [r"INV-\d{6}"], "exact": True},
    "symptom": "",
}
TEXT = "The invoice INV-123456 is for green lotus, and not invoice 654321."


@pytest.fixture(scope="module")
def small():
    return metal.load("en-small")


def mentions(tagger, text):
    return [(span.text, span.label) for span in tagger.tag(text)[0].spans]


@pytest.mark.parametrize("labelled", [0, 12])
def test_terms_are_weighed_against_context_and_an_exact_pattern_is_a_rule(small, demo, labelled):
    tagger = small.adapt(demo.pool[:labelled], TYPES)
    assert mentions(tagger, TEXT) == [("INV-123456", "invoice"), ("green lotus", "drug")]
    assert ("aspirin", "drug") in mentions(tagger, "She takes aspirin daily.")
    assert ("Aspirin", "drug") not in mentions(tagger, "They live at 12 Aspirin Road, in Leeds.")


def test_they_steer_the_first_picks(model, demo):
    pool = [*demo.pool, "See INV-123456."]
    for types, count in ((TYPES, 1), (list(TYPES), 0)):
        assert [one.text for one in model.select(pool, types, count=5)].count(pool[-1]) == count


def test_they_survive_saving_distilling_and_packing(model, demo, tmp_path):
    pytest.importorskip("onnxruntime")
    model.adapt(demo.pool[:8], TYPES).save(tmp_path / "tagger")
    teacher = metal.load(tmp_path / "tagger")
    teacher.distill(demo.pool[:12]).pack(tmp_path / "packed")
    packed = metal.load(tmp_path / "packed")
    assert packed.extractor.decoding.lexicon == teacher.extractor.decoding.lexicon
    assert ("INV-123456", "invoice") in mentions(packed, TEXT)


def test_a_project_drafts_by_them_and_keeps_them(train, tmp_path):
    metal.Project(tmp_path, [TEXT], TYPES, model=train()).change_type("invoice", "bill")
    with metal.Project(tmp_path, [TEXT]) as project:
        assert ("INV-123456", "bill") in [(s.text, s.label) for s in project.next().record.spans]
