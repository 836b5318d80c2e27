"""A sentence as the model would label it, with what it would try next."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from heapq import nlargest
from typing import Any

import torch

from episodes.text.records import Record, Records, to_characters
from episodes.text.sentences import Span
from episodes.text.units import Extent
from episodes.text.windows import windows
from metal.config import Config
from metal.inference.evidence import with_matches
from metal.inference.extractor import Extractor
from metal.model import Model

_FLOOR, _CANDIDATES = 0.02, 4


@dataclass(frozen=True)
class Draft:
    record: Record
    """With the spans that the model proposes."""
    words: Sequence[Extent]
    candidates: Sequence[Span] = ()
    """The next likeliest spans, in characters."""
    types: Sequence[str] = ()
    type_log_probs: Sequence[Sequence[float]] = ()
    """[words, types] Log-probabilities, whose mean over any span ranks the types for it."""
    before: str = ""
    after: str = ""
    answer: str | None = None
    """The request that saved its labels, if they are saved ones."""
    others: Mapping[str, Record] = field(default_factory=dict)
    """The saved labels of any other labellers, by name. Answering it settles them."""

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "record": self.record.to_json(),
            "candidates": list(map(asdict, self.candidates)),
            "others": [{"labeller": k, "record": one.to_json()} for k, one in self.others.items()],
        }

    def _repr_html_(self) -> str:
        return Records([self.record])._repr_html_()


@torch.no_grad()
def draft(records: Sequence[Record], model: Model, extractor: Extractor) -> list[Draft]:
    """A record that has labels keeps them, and the model's become candidates."""
    parts = [list(windows(one, model.config.text.cutting, labels=True)) for one in records]
    if not any(parts):
        return [plain(record, model.config) for record in records]
    sentences, features = [one.sentence for own in parts for one in own], model.features()
    words, layout = extractor.read(features, sentences)
    scores, types = extractor.scores(words, layout, _FLOOR), extractor.decoding.types
    likely = iter(with_matches(scores, sentences, extractor.decoding).above(_FLOOR, types))
    sure = iter(extractor.spans(scores, features, sentences))
    logs = extractor.predictor.type_logits(words, layout).log_softmax(1).clamp(min=-20).double()
    rows = iter(logs.round(decimals=2).split(layout.lengths))
    drafts = []
    for record, own in zip(records, parts, strict=True):
        found, labels = (
            [span for one in own for span in to_characters(next(spans), one.extents)]
            for spans in (likely, sure)
        )
        kept = labels if record.labels is None else record.labels
        record = record.with_labels(kept, extractor.finds_events)
        by_place = {(s.start, s.end): s for s in sorted(found, key=lambda s: s.score or 0)}
        for span in record.labels or ():
            by_place.pop((span.start, span.end), None)
        others = nlargest(_CANDIDATES, by_place.values(), key=lambda span: span.score or 0)
        extents = [extent for one in own for extent in one.extents]
        log_probs = [word for _ in own for word in next(rows).tolist()]
        drafts.append(Draft(record, extents, others, types, log_probs))
    return drafts


def plain(record: Record, config: Config) -> Draft:
    """Return a draft with no help from the model, for when it has failed."""
    own = windows(record, config.text.cutting, labels=True)
    empty = record.with_labels((), bool(config.events))
    return Draft(
        empty if record.labels is None else record, [e for one in own for e in one.extents]
    )
