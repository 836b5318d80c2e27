"""Text, labels and few-shot tasks. Nothing here imports torch."""

from episodes.errors import InputError
from episodes.formats.episode_files import read_episodes, write_episodes
from episodes.ontology import read_ontology
from episodes.reading import read, stream
from episodes.records import Mention, Record, Records
from episodes.sampler import Sampler
from episodes.schemes import Scheme, spans_from_tags, tags_from_spans
from episodes.scoring import Scores
from episodes.segmentation import labelled_sentences
from episodes.sentences import Episode, Event, Sentence, Span
from episodes.splits import TypeSplit
from episodes.summary import summarise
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
    "read",
    "read_episodes",
    "read_ontology",
    "spans_from_tags",
    "stream",
    "summarise",
    "tags_from_spans",
    "write",
    "write_episodes",
]
