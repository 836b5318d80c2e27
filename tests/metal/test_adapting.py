import pytest
import torch

import metal
from episodes import Sentence, Span
from metal.network import head
from metal.network.support import Support


def test_a_large_support_is_learned_through_heads_of_bounded_size(model, demo, monkeypatch):
    sizes, fit = [], head.fit_ridge
    monkeypatch.setattr(head, "fit_ridge", lambda *args: sizes.append(len(args[0])) or fit(*args))
    for module in ("tuning", "prototypical"):
        monkeypatch.setattr(f"metal.learners.{module}.HEAD_WORDS", 150)
    tagger = model.adapt(demo.pool, demo.types)
    model.select(demo.test, demo.types, demo.pool)
    assert max(sizes) <= 150 + len(demo.types)
    assert tagger.evaluate(demo.test).f1 > model.adapt(demo.pool[:8]).evaluate(demo.test).f1


def test_a_sample_of_the_support_keeps_its_rare_types(model):
    common = [Sentence((f"w{at}", "x"), (Span(0, 1, "common"),)) for at in range(50)]
    sentences = [*common, Sentence(("y", "z"), (Span(0, 1, "rare"),))]
    sample = Support.of(sentences, {"common": "", "rare": ""}, model.vectors).within(6)
    assert sample.size == 6
    assert {span.label for spans in sample.spans for span in spans} == {"common", "rare"}


@pytest.mark.parametrize("part", ["characters", "decoder", "ridge", "names"])
def test_an_ablated_part_has_no_say(train, demo, part):
    model = metal.load(train("train.steps=8", f"network.without={part}"))
    adapted = model.adapt(demo.pool[:12], demo.types).extractor.predictor
    names, ridge = adapted.head.maps[:, 4:7], adapted.head.maps[:, 7:]
    voices = {
        "characters": adapted.network.from_characters.weight,
        "decoder": adapted.network.decoder.output.weight,
        "ridge": ridge,
        "names": names,
    }
    assert [name for name, weights in voices.items() if not torch.any(weights)] == [part]


def test_names_alone_have_a_threshold_of_their_own(model, demo, monkeypatch):
    network = model.learner.network
    lowered = network.config.model_copy(update={"names_threshold": 0.02})
    monkeypatch.setattr(network, "config", lowered)
    named, shown = (model.adapt(demo.pool[:count], demo.types) for count in (0, 1))
    lowest = [
        min(span.score for record in one.tag(demo.test) for span in record.spans)
        for one in (named, shown)
    ]
    assert 0.02 < lowest[0] < 0.2 < lowest[1]
