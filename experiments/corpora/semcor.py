"""SemCor, with each noun's and verb's WordNet sense as its label."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from corpora.files import nltk_corpus, write_json, write_records
from episodes import Record, Span

QUOTES = {"``": '"', "''": '"'}


def build(folder: Path) -> None:
    wordnet, semcor = nltk_corpus("wordnet"), nltk_corpus("semcor")
    records = [
        replace(_record(chunks, wordnet), fields={"doc": Path(name).stem})
        for name in semcor.fileids()
        if not name.startswith("brownv")  # only its verbs are labelled
        for chunks in semcor.tagged_sents(name, tag="sem")
    ]
    senses = {span.label for one in records for span in one.spans or ()}
    write_records(records, folder / "train.jsonl.gz")
    write_json(_with_ancestors(senses, wordnet), folder / "synsets.json.gz")


def _record(chunks: Iterable[Any], wordnet: Any) -> Record:
    words: list[str] = []
    spans = []
    for chunk in chunks:
        start, is_tagged = len(words), hasattr(chunk, "label")
        words += (QUOTES.get(w, w) for w in (chunk.leaves() if is_tagged else chunk) if w)
        synset = _synset(chunk.label(), wordnet) if is_tagged else None
        if synset and synset.pos() in ("n", "v"):
            spans.append(Span(start, len(words), synset.name()))
    return Record.from_words(words, spans)


def _synset(label: Any, wordnet: Any) -> Any:
    if not isinstance(label, str):
        return label.synset()
    # For a sense whose key WordNet lacks, or for two senses, NLTK gives numbers: "sport.n.2;1".
    if found := re.match(r"(.+)\.([nv])\.(\d+)", label):
        lemma, pos, number = found.groups()
        senses = wordnet.synsets(lemma, pos)
        return senses[int(number) - 1] if 0 < int(number) <= len(senses) else None
    return None


def _with_ancestors(senses: Iterable[str], wordnet: Any) -> dict[str, Any]:
    found, waiting = {}, list(senses)
    while waiting:
        if (name := waiting.pop()) not in found:
            synset = wordnet.synset(name)
            parents = sorted(one.name() for one in synset.hypernyms() + synset.instance_hypernyms())
            names = [one.replace("_", " ") for one in synset.lemma_names()]
            found[name] = {"names": names, "definition": synset.definition(), "parents": parents}
            waiting += parents
    return dict(sorted(found.items()))
