import os
import random
import subprocess
import sys

import pytest
import torch

import metal
from episodes import InputError, Sentence
from metal.config import WordsConfig
from metal.encoders.cache import FeatureCache
from metal.encoders.encoder import Encoder
from metal.encoders.loading import pin_revision
from metal.encoders.vectors import WordVectors

CPU = torch.device("cpu")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("METAL_CACHE", str(tmp_path / "cache"))
    return FeatureCache()


def test_a_word_is_the_mean_of_its_pieces_in_the_chosen_layers(model):
    from transformers import AutoModel, AutoTokenizer

    name, words = model.config.words.encoder, ("Take", "omeprazole", "\u00ad", "杭", "州", "now")
    pieces = AutoTokenizer.from_pretrained(name)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    layers = AutoModel.from_pretrained(name)(**pieces, output_hidden_states=True).hidden_states
    expected = torch.cat([layers[0][0], layers[3][0], layers[6][0]], 1).detach()
    vectors = model.vectors.source.encode([words, ("padding",) * 40])
    for at in (0, 1, 3, 4, 5):
        mean = expected[[word == at for word in pieces.word_ids()]].mean(0)
        torch.testing.assert_close(vectors[at].float(), mean, atol=1e-2, rtol=1e-3)
    assert not vectors[2].any(), "a word with no pieces keeps its place"


def test_a_sentence_longer_than_the_window_is_read_to_its_end(model):
    words = ("pneumonoultramicroscopic",) * 120
    one, other = model.vectors.source.encode([(*words, "cat"), (*words, "law")]).chunk(2)
    assert one.any(1).all()
    assert not torch.allclose(one[-2], other[-2], atol=1e-2)


def test_cached_features_are_exact_and_need_no_encoder(model, cache):
    sentences = [Sentence(("a", "cat")), Sentence(("a", "dog"))]
    earlier, later = (WordVectors(model.config.words, CPU) for _ in range(2))
    fresh = earlier.lookup(sentences, cache=False)
    assert cache.size == 0
    earlier.lookup(sentences)
    later.source.encode = None
    torch.testing.assert_close(later.lookup(sentences), fresh, rtol=0, atol=0)


def test_cached_features_never_serve_other_layers_or_another_precision(model, cache, monkeypatch):
    monkeypatch.setattr("metal.encoders.encoder.has_bfloat16", lambda device: True)
    words, sentences = model.config.words, [Sentence(("a", "cat"))]
    other = words.model_copy(update={"layers": (0, 2, 5)})
    for config, precision in [(words, "float32"), (other, "float32"), (words, "bfloat16")]:
        vectors = WordVectors(config, CPU, precision)
        assert torch.equal(*vectors.lookup(sentences), *vectors.lookup(sentences, cache=False))


def test_an_encoder_in_a_folder_is_pinned_by_its_content(model, tmp_path):
    model.vectors.source._transformer.save_pretrained(tmp_path)
    model.vectors.source._tokenizer.save_pretrained(tmp_path)
    pinned = pin_revision(WordsConfig(encoder=str(tmp_path)))
    expected = model.vectors.source.encode([("cat",)])
    torch.testing.assert_close(Encoder(pinned, CPU).encode([("cat",)]), expected)
    with (tmp_path / "config.json").open("a") as file:
        file.write(" ")
    with pytest.raises(InputError, match="has changed"):
        Encoder(pinned, CPU).encode([("cat",)])


def test_the_cache_keeps_under_its_cap_by_dropping_the_least_used(cache):
    cache.cap = 1_000_000
    for number in range(40):
        cache.put({bytes([number]): bytes(100_000)})
        assert cache.get([b"\0"])
        assert cache.size <= cache.cap
    assert set(cache.get([bytes([1]), bytes([39])])) == {bytes([39])}


WRITER = """
import itertools
from metal.encoders.cache import FeatureCache
for number in itertools.count():
    FeatureCache().put({b"%d" % number: b"%8d" % number * 20_000})
    print(number, flush=True)
"""


def test_the_cache_survives_two_writers_that_are_killed(cache):
    reached = 0
    for count in random.Random(0).sample(range(5, 60), 3):
        command = [sys.executable, "-c", WRITER]
        writers = [subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ) for _ in "ab"]
        for writer in writers:
            with writer:
                acknowledged = [int(writer.stdout.readline()) for _ in range(reached + count)]
                writer.kill()
        reached = len(acknowledged)
        found = cache.get([b"%d" % number for number in range(reached + 500)])
        assert len(found) >= reached
        assert all(data == b"%8d" % int(key) * 20_000 for key, data in found.items())


@pytest.mark.parametrize("place", [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9])
def test_zeroed_bytes_in_the_cache_are_recomputed(model, demo, cache, place):
    sentences = [Sentence(tuple(record.text.split())) for record in demo.pool]
    expected = model.vectors.lookup(sentences)
    with cache.path.open("r+b") as file:
        file.seek(int(place * cache.size))
        file.write(bytes(5000))
    for _ in range(2):
        torch.testing.assert_close(model.vectors.lookup(sentences), expected, atol=0.01, rtol=0)


def test_the_cache_is_private_in_any_folder_and_can_be_cleared(cache, cli):
    cache.path.parent.mkdir(0o755, parents=True)
    cache.put({b"a": b"1"})
    assert cache.path.stat().st_mode & 0o777 == 0o600
    assert str(cache.path) in cli("cache", "--clear").out
    assert cache.get([b"a"]) == {}


def test_reading_with_no_padding_gives_what_transformers_does(model):
    from transformers import AutoModel, AutoTokenizer

    config, sentences = model.config.words, [("a", "cat"), ("the", "dog", "ran"), ("it", "rains")]
    plain, tokenizer = (one.from_pretrained(config.encoder) for one in (AutoModel, AutoTokenizer))
    with torch.no_grad():
        ours = Encoder(config, CPU).encode(sentences)
        theirs = [
            plain(**tokenizer(" ".join(one), return_tensors="pt"))[0][0, 1:-1] for one in sentences
        ]
    torch.testing.assert_close(ours[:, -384:], torch.cat(theirs), atol=1e-4, rtol=0)


def test_the_quick_encoder_is_close_and_blind_to_its_batch(demo):
    config, cpu = metal.load("en-small").config.words, torch.device("cpu")
    sentences = [record.text.split() for record in demo.test[:12]]
    with torch.no_grad():
        quick, exact = (Encoder(config, cpu, one) for one in ("quick", "float32"))
        together, alone = quick.encode(sentences), [quick.encode([one]) for one in sentences]
        assert torch.cosine_similarity(together, exact.encode(sentences)).min() > 0.98
    torch.testing.assert_close(together, torch.cat(alone), atol=1e-5, rtol=0)
