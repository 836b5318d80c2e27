"""Text, labels and few-shot tasks. Nothing here imports torch."""

from episodes.errors import InputError
from episodes.formats.episode_files import read_episodes, write_episodes
from episodes.formats.mentions import mentions
from episodes.ontology import read_ontology
from episodes.reading import read, stream
from episodes.sampling.sampler import Sampler
from episodes.sampling.splits import TypeSplit
from episodes.sampling.summary import summarise
from episodes.scoring.spans import Scores
from episodes.text.records import Mention, Record, Records
from episodes.text.redaction import redact
from episodes.text.schemes import Scheme, spans_from_tags, tags_from_spans
from episodes.text.sentences import Episode, Event, Sentence, Span
from episodes.text.windows import labelled_sentences
from episodes.writing import write

__all__ = [
    "Episode",
    "Event",
    "InputError",
    "Mention",
    "Record",
    "Records",
    "Sampler",
    "Scheme",
    "Scores",
    "Sentence",
    "Span",
    "TypeSplit",
    "labelled_sentences",
    "mentions",
    "read",
    "read_episodes",
    "read_ontology",
    "redact",
    "spans_from_tags",
    "stream",
    "summarise",
    "tags_from_spans",
    "write",
    "write_episodes",
]
