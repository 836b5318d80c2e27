import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodes import InputError, Sentence, Span
from episodes.sampling.generated import Generator
from episodes.sampling.layouts import noun_phrases
from episodes.sampling.natural import NaturalSampler
from episodes.sampling.taxonomy import Kind, Taxonomy, lineage

GENERATED = Taxonomy.read(Path(__file__).parents[2] / "configs/parts/generated.yaml")


def test_senses_slots_and_roles_are_read(tmp_path):
    entries = {
        "dog.n.01": {"names": ["dog"], "definition": "a pet; it barks", "parents": ["animal"]},
        "Flights": {"origin": "Where it leaves from"},
        "Arrest": {"description": "Police hold someone.", "roles": {"Suspect": "Who is held"}},
    }
    (tmp_path / "types.json").write_text(json.dumps(entries))
    kinds = Taxonomy.read(tmp_path / "types.json")
    assert kinds.parents() == {"dog.n.01": ["animal"]}
    assert kinds["Flights/origin"] == Kind(["origin"], "Where it leaves from", [], [], [])
    assert kinds["Arrest/Suspect"].description == "Who is held"
    shown = [Sentence(("a", "pug"), (Span(1, 2, "dog.n.01"),))]
    wordings = kinds.wordings(["dog.n.01"], shown, Random(0))["dog.n.01"]
    assert set(wordings) == {"dog", "dog: a pet", "dog: A pet.", "dog: A pet, such as pug."}
    (tmp_path / "types.json").write_text('{"dog": "a pet"}')
    with pytest.raises(InputError, match="for each type"):
        Taxonomy.read(tmp_path / "types.json")


def test_one_name_or_parent_needs_no_list(tmp_path):
    (tmp_path / "types.yaml").write_text("pug: {names: lapdog, parents: dog}")
    kind = Taxonomy.read(tmp_path / "types.yaml")["pug"]
    assert (kind.names, kind.parents) == (["lapdog"], ["dog"])


def test_a_cycle_of_parents_ends():
    assert lineage("a", {"a": ["b"], "b": ["c", "a"]}) == ["a", "b", "c"]


def test_a_rare_type_is_met_under_its_ancestors():
    rare = [Sentence((f"w{at}",), (Span(0, 1, f"breed {at}"),)) for at in range(8)]
    common = [Sentence((f"x{at}",), (Span(0, 1, "city"),)) for at in range(80)]
    parents = {f"breed {at}": ["dog"] for at in range(8)}
    sampler = NaturalSampler([*rare, *common], parents | {"dog": ["thing"], "city": ["place"]})
    assert sampler.types == ["city", "dog", "place", "thing"]
    sampler = NaturalSampler([*rare, *common], parents | {"city": ["place"], "place": ["thing"]})
    assert "thing" not in sampler.types


@given(st.integers())
def test_generated_mentions_lie_in_their_text_and_never_cross(seed):
    random = Random(seed)
    generator = Generator(GENERATED, ["alpha", "beta"], random)
    for name, kind in GENERATED.items():
        for context in random.sample(kind.contexts, bool(kind.contexts)):
            text, spans = generator.expand(context.replace("_", f"[{name}]"))
            assert name in {span.label for span in spans}
            assert all(text[s.start : s.end] == text[s.start : s.end].strip() != "" for s in spans)
            assert not any(a.start < b.start < a.end < b.end for a in spans for b in spans)


def test_a_form_is_expanded_as_written():
    kinds = Taxonomy(unit=Kind(["unit"], forms=["(mg)"]))
    generator = Generator(kinds, ["word"], Random(0))
    assert generator.expand(r"{W} \(5[unit]\)") == ("Word (5mg)", [Span(7, 9, "unit")])
    with pytest.raises(InputError, match="'dose'"):
        generator.expand("[dose]")


def test_a_head_word_widens_to_its_phrase():
    filler = Sentence(tuple(f"w{at}" for at in range(70)) * 2, gaps=bytes(140))
    sentence = Sentence(("saw", "the", "old", "mill"), (Span(3, 4, "mill.n.01"),), gaps=bytes(4))
    assert [own[0].spans[0].start for own in noun_phrases([sentence, filler])] == [3, 2, 1]
