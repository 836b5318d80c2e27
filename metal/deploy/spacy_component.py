"""The spaCy component `metal`, which spaCy finds by its entry point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

import episodes
from metal.base_tagger import BaseTagger
from metal.loading import load_tagger


@Language.factory("metal", assigns=["doc.ents", "doc.spans"], default_config={"spans_key": "sc"})
def make(nlp: Language, name: str, tagger: str, spans_key: str) -> Any:
    return Component(load_tagger(tagger), spans_key)


@dataclass(frozen=True)
class Component:
    tagger: BaseTagger[Any]
    spans_key: str

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The tagger makes its own batches."""
        docs, again = tee(docs)
        for doc, record in zip(docs, self.tagger.stream(one.text for one in again), strict=True):
            found = self._group(doc, record.found)
            doc.spans[self.spans_key] = found
            for number, event in enumerate(record.events or ()):
                doc.spans[f"event {number}"] = self._group(doc, [event, *event.arguments])
            # Entities that an earlier component set stay, as they do with spaCy's own `ner`.
            free = [one for one in found if not any(token.ent_type for token in one)]
            doc.ents = (*doc.ents, *filter_spans(free))
            yield doc

    def _group(self, doc: Doc, mentions: Iterable[episodes.Span]) -> SpanGroup:
        """A mention within a token takes all of it."""
        spans: list[Span] = []
        scores = []
        for one in mentions:
            if span := doc.char_span(one.start, one.end, one.label, alignment_mode="expand"):
                spans.append(span)
                scores.append(one.score)
        return SpanGroup(doc, spans=spans, attrs={"scores": scores})
