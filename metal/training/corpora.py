"""The corpora that a config names, with seen, dev and new types kept apart."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from episodes import limits
from episodes.errors import InputError, listing, suggestion
from episodes.files import StrPath
from episodes.formats.arrow import HUB_PREFIX
from episodes.formats.episode_files import read_episodes
from episodes.formats.options import ReadOptions
from episodes.matching import match_types
from episodes.ontology import Ontology, read_ontology
from episodes.reading import stream
from episodes.sampling.generated import conventions, with_generated
from episodes.sampling.layouts import as_typed, noun_phrases, with_documents, with_long_spans
from episodes.sampling.sampler import distinct
from episodes.sampling.splits import TypeSplit, without_types
from episodes.sampling.taxonomy import Taxonomy, member
from episodes.support import without_conflicts
from episodes.text.events import as_frames, with_roles_as_spans
from episodes.text.records import Record
from episodes.text.sentences import Episode, Sentence, count_types
from episodes.text.windows import Cutting, labelled_sentences
from metal.config import Config
from metal.config.data import CorpusConfig
from metal.encoders.cache import cache_folder

log = logging.getLogger(__name__)

_OTHERS_SHARE, _EVENT = 0.3, "event"
_READ_OPTIONS = {one.name for one in fields(ReadOptions)}


@dataclass(frozen=True)
class Corpus:
    config: CorpusConfig
    sentences: list[Sentence]
    episodes: Sequence[Episode] = ()
    """Those of a file of fixed episodes."""
    ontology: Ontology | None = None
    """For a corpus of events, or one that names such a file."""
    originals: Sequence[Sentence] = ()
    """The sentences before they were laid out as documents, if they were."""
    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    groups: Sequence[list[Sentence]] = ()
    """Sets of sentences that are labelled alike. If there are any, an episode keeps to one."""

    def word_weights(self) -> dict[tuple[str, ...], list[float]]:
        """How much each word counts in the loss, by sentence; empty if all count as 1.

        Where a corpus leaves whole types of name unlabelled, its O teaches a model to miss them.
        """
        if self.config.unlabelled_names == 1:
            return {}
        vocabulary = {word for sentence in self.sentences for word in sentence.words}
        weights = {}
        for sentence in self.sentences:
            row = [
                self.config.unlabelled_names
                if word[0].isupper() and (at or word.lower() not in vocabulary)
                else 1.0
                for at, word in enumerate(sentence.words)
            ]
            for span in sentence.spans:
                row[span.start : span.end] = [1.0] * (span.end - span.start)
            weights[sentence.words] = row
        return weights


def load_corpora(config: Config) -> tuple[list[Corpus], list[Corpus]]:
    """The training and the dev corpora."""
    (seen, tuned), new = config.data.corpora, config.data.new_types
    if not seen:
        raise InputError("the config names no corpus; set data.train=FILE")
    # Folds hold out domains, which may share a type, and a supervised tagger meets no new one.
    load = partial(_load, cutting=config.text.cutting.by_sentence, events=bool(config.events))
    if config.data.folds or config.learner.name == "supervised":
        return [_laid_out(load(one, new), config) for one in seen], [
            load(corpus, new) for corpus in tuned
        ]
    TypeSplit(_listed(seen), _listed(tuned), new)
    dev = [load(corpus, (*new, *_listed(seen))) for corpus in tuned]
    dev_types = [name for corpus in dev for name in count_types(corpus.sentences)]
    return [_laid_out(load(one, (*new, *dev_types)), config) for one in seen], dev


def _laid_out(corpus: Corpus, config: Config) -> Corpus:
    """The same for every seed, so that runs share their cached features."""
    random, own, by_runs = Random(0), corpus.config, config.text.units == "runs"
    is_generated = any(kind.forms for kind in corpus.taxonomy.values())
    if not by_runs and (own.noun_phrases or is_generated):
        raise InputError(f"{own.path}: noun_phrases and generated mentions need text.units=runs")
    groups = _groups(corpus.sentences, random) if own.group_by else [corpus.sentences]
    if by_runs:
        groups = [[as_typed(one, random) for one in group] for group in groups]
        if is_generated:
            groups = [list(with_generated(one, corpus.taxonomy, random)) for one in groups]
        if own.long_spans:
            groups = [with_long_spans(one, random) for one in groups]
        elif config.data.documents and own.group_by != _EVENT:
            groups = [with_documents(one, config.data.documents, random) for one in groups]
    sentences = list(chain.from_iterable(groups))
    if is_generated or own.noun_phrases:
        groups = (conventions if is_generated else noun_phrases)(sentences)
    originals = sentences if is_generated else corpus.sentences
    return replace(corpus, sentences=sentences, originals=originals, groups=groups)


def _groups(sentences: Sequence[Sentence], random: Random) -> list[list[Sentence]]:
    """Return each group's sentences, and a few others as text in which it has no mention."""
    groups = defaultdict(list)
    for one in sentences:
        groups[one.spans[0].label.partition("/")[0] if one.spans else ""].append(one)
    others = groups.pop("", sentences)
    return [
        own + [one.with_spans() for one in random.choices(others, k=int(_OTHERS_SHARE * len(own)))]
        for own in groups.values()
    ]


def _listed(corpora: Iterable[CorpusConfig]) -> tuple[str, ...]:
    return tuple(name for corpus in corpora for name in corpus.types or ())


def _load(config: CorpusConfig, held_out: Iterable[str], cutting: Cutting, events: bool) -> Corpus:
    (place, options), events = _locate(config), events and not config.entities
    episodes = read_episodes(place) if config.format == "episodes" else []
    if episodes:
        everything = distinct(one for task in episodes for one in (*task.support, *task.query))
        if cutting.units == "runs":
            everything = _sentences(
                (Record.from_words(s.words, s.spans) for s in everything), cutting
            )
    elif config.group_by:
        everything = list(_in_groups(stream(place, **options), config.group_by, cutting))
    elif config.format == "roles" or events:
        options["format"] = None if config.format == "roles" else config.format
        records = map(Record.by_events, stream(place, **options))
        everything = _sentences(records, cutting)
        if not any(one.arguments for sentence in everything for one in sentence.events):
            raise InputError(f"{config.path} has no events with arguments")
        everything = everything if events else list(map(with_roles_as_spans, everything))
    else:
        everything = _sentences(stream(place, **options), cutting)
    present = count_types(everything)
    if not present:
        raise InputError(f"{config.path} has no labelled spans")
    for name in config.types or ():
        if name not in present:
            raise InputError(f"{config.path} has no type {name!r}; {suggestion(name, present)}")
    sentences = without_types(everything, held_out)
    if len(sentences) < len(everything):
        shared = listing(sorted(present.keys() - count_types(sentences).keys()))
        if not count_types(sentences):
            raise InputError(
                f"seen, dev and new types must differ, but {config.path} has only types that "
                f"belong elsewhere ({shared}); list each corpus's own under `types`"
            )
        left_out = len(everything) - len(sentences)
        log.info(
            "%s: leaving out %d sentences with held-out types: %s", config.path, left_out, shared
        )
    if config.types:
        sentences = [sentence.keeping(config.types) for sentence in sentences]
    if config.max_sentences and len(sentences) > config.max_sentences:
        # The same sample for every seed, so that runs share their cached features.
        Random(0).shuffle(sentences)
        del sentences[config.max_sentences :]
    if config.lowercase:
        sentences = [replace(one, words=tuple(map(str.lower, one.words))) for one in sentences]
    if not (events or config.ontology):
        named = config.taxonomy and Taxonomy.read(_local(config.taxonomy) or config.taxonomy)
        return Corpus(config, sentences, episodes, taxonomy=named or Taxonomy())
    path = config.ontology and (_local(config.ontology) or config.ontology)
    listed = read_ontology(path, limits.DISTINCT_TAGS) if path else None
    ontology, sentences = match_types(sentences, listed)
    return Corpus(config, sentences, episodes, ontology)


def _sentences(records: Iterable[Record], cutting: Cutting) -> list[Sentence]:
    return distinct(without_conflicts(list(labelled_sentences(records, cutting))))


def _in_groups(records: Iterable[Record], key: str, cutting: Cutting) -> Iterator[Sentence]:
    """Yield sentences whose labels start with their record's field, or their event's type."""
    for record in records:
        if key != _EVENT and key not in record.fields:
            raise InputError(f"group_by is {key!r}, but a record has no such field")
        for one in labelled_sentences([record.by_events() if key == _EVENT else record], cutting):
            for group, own in as_frames(one) if key == _EVENT else [(record.fields[key], one)]:
                yield own.relabelled({s.label: member(group, s.label) for s in own.spans})


def _local(name: str) -> Path | None:
    places = (Path(folder, name).expanduser() for folder in ("", os.environ.get("METAL_DATA", "")))
    return next(filter(Path.exists, places), None)


def _locate(config: CorpusConfig) -> tuple[StrPath, dict[str, Any]]:
    """Where the corpus is, and the options for reading it."""
    options, source = config.model_dump(include=_READ_OPTIONS), config.source
    if path := _local(config.path):
        return path, options
    if source is None:
        return config.path, options
    if data_folder := os.environ.get("METAL_DATA"):
        raise InputError(
            f"METAL_DATA is {data_folder}, which has no {config.path}; unset it to download"
        )
    log.info("METAL_DATA is not set, so %s comes from %s", config.path, source.hub or source.url)
    if source.hub:
        return HUB_PREFIX + source.hub, source.model_dump(include=_READ_OPTIONS)
    import pooch

    try:
        return pooch.retrieve(source.url, source.sha256, path=cache_folder() / "corpora"), options
    except (OSError, ValueError) as error:
        raise InputError(f"cannot download {source.url}: {error}") from None
