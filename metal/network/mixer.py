"""Turns a head's outputs into type scores, and into type-free evidence for the decoder."""

from dataclasses import replace

import torch
from torch import nn
from torch.nn import functional

from metal.config import NetworkConfig
from metal.encoders.batch import Layout
from metal.network.context import EncodedText
from metal.network.head import FACTS_PER_TASK, FACTS_PER_TYPE, MAPS_PER_TYPE, POSITIONS, Head
from metal.network.predictor import WordScores
from metal.network.span_scorer import SpanScorer

EVIDENCE_WIDTH = 32
_WIDTH = 16
# Cosines and ridge outputs are small, and the layers expect inputs of about unit size.
_GAIN = 4


class Mixer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.direct = nn.Parameter(torch.tensor([0.7, 0.5, 0.7, 0.7]))
        self.hidden = nn.Linear(3 * MAPS_PER_TYPE + FACTS_PER_TYPE, _WIDTH)
        self.output = nn.Linear(_WIDTH, 1, bias=False)
        shared = 1 + 2 * POSITIONS + FACTS_PER_TASK + 2
        self.evidence = nn.Linear(_WIDTH + MAPS_PER_TYPE + shared, EVIDENCE_WIDTH)
        self.spread = nn.ModuleList(nn.Linear(3 * EVIDENCE_WIDTH, EVIDENCE_WIDTH) for _ in range(2))
        self.correction = nn.Linear(EVIDENCE_WIDTH, POSITIONS)
        cues = 3 * (MAPS_PER_TYPE + 3) + MAPS_PER_TYPE + FACTS_PER_TYPE
        self.spans = SpanScorer(config, cues, EVIDENCE_WIDTH) if config.span_width else None

    def forward(self, words: EncodedText, head: Head, layout: Layout, spans: bool) -> WordScores:
        by_type, shared, edges = (_GAIN * part for part in head.outputs(words.points, layout))
        facts = head.type_facts.expand(shared.shape[0], -1, -1)
        behind_best = by_type - by_type.amax(1, keepdim=True)
        # Many types, and slots above all, occur once in a sentence, so its words are rivals.
        behind_rivals = by_type - layout.reduce(by_type, "amax")[layout.sentence]
        inputs = [by_type, behind_best, facts, behind_rivals]
        hidden = functional.gelu(self.hidden(torch.cat(inputs, 2)))
        type_logits = 2 * by_type @ self.direct + self.output(hidden)[..., 0]

        types = type_logits.softmax(1)
        clues = [
            (types[..., None] * torch.cat([hidden, by_type], 2)).sum(1),
            shared,
            words.prior.softmax(1),
            head.task_facts.expand(shared.shape[0], -1),
            (types * types).sum(1, keepdim=True),
            (types * layout.previous(types)).sum(1, keepdim=True),
        ]
        evidence = self.evidence(torch.cat(clues, 1))
        for layer in self.spread:
            evidence = evidence + layer(layout.windows(functional.gelu(evidence)))
        positions = words.prior + self.correction(evidence)
        scores = WordScores(type_logits, positions, torch.cat([words.states, evidence], 1))
        if not (spans and self.spans):
            return scores
        own = torch.cat([by_type, edges, 2 * types[..., None]], 2)
        around = layout.windows(own.flatten(1)).view(own.shape[0], 3, *own.shape[1:]).unbind(1)
        cues = torch.cat([*around, behind_best, facts], 2)
        type_free = torch.cat([evidence, 2 * positions.softmax(1)], 1)
        return replace(scores, spans=self.spans(cues, words.states, type_free, layout))
