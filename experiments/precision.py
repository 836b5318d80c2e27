"""What int8 costs and gains, on ONNX Runtime and with torch's own dynamic quantisation.

The same untuned taggers read the first sentences of the field suite's dev files in each way.
"""

import argparse
import warnings
from collections import defaultdict
from functools import partial
from statistics import fmean
from typing import Any
from unittest.mock import patch

import torch
from common import header, row
from field_suite import DOMAINS, domain
from measuring import call
from torch import Tensor, nn
from torch.ao import quantization

import metal
from episodes import Record, Scores
from metal.encoders import integers

SENTENCES, ALONE = 120, 20


class TorchLinear(nn.Module):
    """It has the damping of an `IntegerLinear`, and a scale for each output, as that has."""

    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        self.damping = integers.damping_of(layer, peaks)
        layer.weight.data = layer.weight / self.damping
        layer._forward_pre_hooks.clear()
        settings = {nn.Linear: quantization.per_channel_dynamic_qconfig}
        with warnings.catch_warnings(action="ignore"):  # that it is deprecated
            self.layer: Any = quantization.quantize_dynamic(nn.Sequential(layer), settings)

    def forward(self, inputs: Tensor) -> Any:
        return self.layer(inputs * self.damping)


WAYS = {"float32": None, "ONNX Runtime": integers.IntegerLinear, "torch": TorchLinear}


def agreement(found: list[Record], others: list[Record]) -> float:
    pairs = zip(found, others, strict=True)
    (scores := Scores()).add((one.found, other.found) for one, other in pairs)
    return scores.f1


def drift(tagger: metal.Tagger, found: list[Record]) -> float:
    """Return the most that a span's score changes when its sentence is tagged alone."""
    alone = ({span: span.score for span in tagger.tag([one])[0].found} for one in found)
    return max(
        abs((scores[span] or 0) - (span.score or 0))
        for one, scores in zip(found, alone, strict=True)
        for span in one.found
        if span in scores
    )


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en")
    name = parser.parse_args().model
    models = {way: metal.Model.load(name, "cpu", exact=not own) for way, own in WAYS.items()}
    seconds, f1s, drifts = (defaultdict[str, list[float]](list) for _ in range(3))
    found = defaultdict[str, list[Record]](list)
    for task in (domain(one, "dev") for one in DOMAINS):
        held = task.held[:SENTENCES]
        for way, model in models.items():
            with patch.object(integers, "IntegerLinear", WAYS[way]):
                tagger = model.adapt(task.support(500, 0), task.types, tuned=False)
                tagger.tag(held[:1])
            seconds[way].append(call(partial(found[way].extend, tagger.stream(held))).seconds)
            f1s[way].append(agreement(held, own := found[way][-len(held) :]))
            drifts[way].append(drift(tagger, own[:ALONE]))
    header("", "pace", "mean F1", "agreement with float32", "most that a batch moves a score")
    for way in WAYS:
        pace = f"{sum(seconds['float32']) / sum(seconds[way]):.2f}"
        own = found[way]
        row(way, pace, fmean(f1s[way]), agreement(found["float32"], own), f"{max(drifts[way]):.3f}")


if __name__ == "__main__":
    main()
