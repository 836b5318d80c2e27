"""What is particular to a GPU."""

import warnings

import pytest
import torch

import metal

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def test_a_gpu_tags_as_a_cpu_does(tagger_folder, demo):
    gpu, cpu = (
        metal.load(tagger_folder, one, exact=True).tag(demo.test) for one in ("cuda", "cpu")
    )
    assert gpu == cpu
    halved = metal.load(tagger_folder, "cuda").tag(demo.test)
    assert sum(one != other for one, other in zip(halved, cpu, strict=True)) <= 1


def test_waiting_for_the_gpu_does_not_grow_with_the_words(tagger):
    def waits(sentences, words):
        torch.cuda.set_sync_debug_mode("warn")
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                tagger.tag([f"{at} " + "and then " * (words // 2) for at in range(sentences)])
        finally:
            torch.cuda.set_sync_debug_mode("default")
        return sum("synchronizing" in str(one.message) for one in caught)

    waits(1, 2)
    assert 0 < waits(30, 150) < waits(3, 10) + 20


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_second_order_maml_learns(train, demo, precision):
    model = metal.load(
        train("learner.name=maml", "learner.order=2", f"train.precision={precision}")
    )
    assert model.vectors.device.type == "cuda"
    assert model.adapt(demo.pool[:16], demo.types).evaluate(demo.test).f1 > 50
