"""Examples made from a type's terms, from which it also learns the mentions that are not listed."""

from collections.abc import Iterator, Sequence
from random import Random

from episodes.ontology import Ontology
from episodes.text.records import Record
from episodes.text.sentences import Sentence, Span, joined
from episodes.text.windows import Cutting, labelled_sentences

_MENTIONS_PER_TYPE, _MOST_EXAMPLES, _CONTEXT = 30, 400, 2


def term_examples(sentences: Sequence[Sentence], types: Ontology) -> Iterator[Sentence]:
    """Yield a few labelled words around a mention, with a term in its place.

    The mention is of the term's own type if there is one. A type with many mentions gets none.
    """
    listed = {name: one.terms for name, one in types.lexicon.entries.items() if one.terms}
    ordered = sorted(sentences, key=lambda one: one.words) if listed else ()
    contexts = [own for one in ordered if not one.events for own in _contexts(one)]
    for name, terms in sorted(listed.items()) if contexts else ():
        own = [one for one in contexts if one[1].label == name]
        count = min(max(_MENTIONS_PER_TYPE - len(own), 0), _MOST_EXAMPLES // len(listed))
        random, lines = Random(0), terms.split("\n")
        for term in random.sample(lines, min(count, len(lines))):
            context, span = random.choice(own or contexts)
            record = Record(term).with_spans([Span(0, len(term), name)])
            cutting = Cutting("runs" if context.gaps else "words")
            if (mention := joined(labelled_sentences([record], cutting))).words:
                yield context.spliced(span, mention)


def _contexts(sentence: Sentence) -> Iterator[tuple[Sentence, Span]]:
    """Yield each mention that overlaps no other, with whole mentions and words on either side."""
    for span in sentence.spans:
        if sum(map(span.overlaps, sentence.spans)) == 1:
            near = Span(max(span.start - _CONTEXT, 0), span.end + _CONTEXT, "")
            around = [near, *filter(near.overlaps, sentence.spans)]
            start, end = min(one.start for one in around), max(one.end for one in around)
            yield sentence.part(start, end), span.shifted(-start)
