from itertools import product

import pytest
import torch

from episodes import Scheme, spans_from_tags
from metal.encoders.batch import Layout
from metal.inference.search import likely_spans
from metal.network.decoder import Decoder
from metal.network.labels import Labels

CPU = torch.device("cpu")


def enumerated(decoder, inputs, logits):
    """Each span's probability, summed over every sequence of positions."""
    length = len(inputs)
    sequences = list(product(range(5), repeat=length))
    layout, positions = Layout((length,) * len(sequences), CPU), torch.tensor(sequences).flatten()
    scores = decoder(*(x.repeat(len(sequences), 1) for x in (inputs, logits)), positions, layout)
    chances = scores.gather(1, positions[:, None]).view(-1, length).sum(1).exp()
    assert chances.sum().item() == pytest.approx(1)
    totals = {}
    for sequence, chance in zip(sequences, chances.tolist(), strict=True):
        if chance > 0:
            spans = spans_from_tags(["OBIES"[at] for at in sequence], Scheme.BIOES)
            again = Labels.of([spans], ["entity"], Layout((length,), CPU)).positions
            assert tuple(again.tolist()) == sequence, "an ill-formed sequence has some probability"
            for span in spans:
                totals[span.start, span.end] = totals.get((span.start, span.end), 0) + chance
    return totals


# The search is exact for two words, and for any number if the LSTM forgets all but the last tag.
@pytest.mark.parametrize(("length", "forgetful"), [(1, False), (2, False), (5, True)])
@torch.no_grad()
def test_the_search_agrees_with_enumeration(length, forgetful):
    torch.manual_seed(length)
    decoder, inputs, logits = Decoder(3, 4), torch.randn(length, 3), torch.randn(length, 5)
    decoder.output.weight.mul_(10)
    if forgetful:
        decoder.lstm.weight_hh_l0.zero_()
        decoder.lstm.bias_ih_l0[4:8] = -50
    joint = decoder.search(inputs, logits, Layout((length,), CPU))
    starts, ends, chances = (column.tolist() for column in likely_spans(joint.numpy(), 1e-9))
    found = dict(zip(zip(starts, ends, strict=True), chances, strict=True))
    assert found == pytest.approx(enumerated(decoder, inputs, logits), abs=1e-5)
