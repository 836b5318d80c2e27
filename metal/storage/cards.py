"""The README that is saved with each model and tagger."""

import re
from collections.abc import Mapping
from pathlib import Path

from episodes.files import inert
from metal.config import Config, WordsConfig
from metal.storage.history import SUPPORT, History
from metal.storage.local_paths import shareable_config


def model_card(config: Config, history: History) -> str:
    return f"""# MetaL model

A meta-trained CNN-CNN-LSTM that knows no task yet. Give it one with
`metal adapt LABELS --model THIS_FOLDER --out TAGGER`.

{_origin(config, history)}"""


def tagger_card(
    config: Config, history: History, support: Mapping[str, int], is_packed: bool = False
) -> str:
    types = "\n".join(
        f"- {_code(name)}: {count} labelled mentions" for name, count in support.items()
    )
    kinds = "types of event" if config.events else "types"
    return f"""# MetaL tagger

Tag text with `metal tag THIS_FOLDER INPUT`. It has these {kinds}:

{types}

`metal.json` holds any terms and patterns that the types were given.

{_origin(config, history, is_packed)}"""


def _origin(config: Config, history: History, is_packed: bool = False) -> str:
    best = "" if history.dev_f1 is None else f", the best on dev data (F1 {history.dev_f1:.1f})"
    groups = shareable_config(config).data.corpora
    credits = {corpus.path: corpus.credit for group in groups for corpus in group}
    corpora = "\n".join(
        f"- {_code(corpus.name)} ({corpus.role}, {len(corpus.fingerprints):,} sentences). "
        f"{credits.get(corpus.name) or ''}\n  Types: {', '.join(map(_code, corpus.types))}"
        + f", and {corpus.unlisted_types:,} more"
        * bool(corpus.unlisted_types)
        for corpus in history.corpora
        if corpus.role != SUPPORT
    )
    method = f"Learner: {config.learner.name}; the weights of step {history.step:,}{best}"
    if config.train.start:
        method += f", having started from {_code(Path(config.train.start).name)}"
    if history.agreement:
        method = (
            "Distilled from a tagger, whose labels are counted above and whose data is listed "
            f"below. On held-back text, F1 against it is {history.agreement['f1']:.1f}"
        )
    return f"""## Training

- {method}.
- Word vectors: {_word_vectors(config.words, is_packed)}.
- {"`metal.json` has the settings" if is_packed else "`config.yaml` has the whole recipe"}.

## Data

A score on these types or sentences is not a few-shot score.

{corpora}
"""


def _word_vectors(words: WordsConfig, is_packed: bool) -> str:
    is_local = Path(words.encoder).is_absolute()
    encoder = _code(Path(words.encoder).name if is_local else words.encoder)
    if words.kind == "distilled":
        return f"static, from the input embeddings of {encoder}, and kept in this folder"
    if words.file:
        return f"static, from {_code(Path(words.file).name)}, and kept in this folder"
    if is_packed:
        return f"from {encoder} at `{words.revision}`, whose layers are in this folder's graphs"
    place = "which is kept in this folder" if is_local else "which is loaded by name"
    place = "fine-tuned and kept in this folder" if words.fine_tune else place
    if words.top_layers:
        place += f"; this folder has low-rank updates to {words.top_layers} of its layers"
    return f"{words.kind}, from {encoder} at `{words.revision}`, {place}"


def _code(name: str) -> str:
    """Return a Markdown code span, in which a name from a user's file stays text."""
    name = inert(" ".join(name.split()))
    if "`" not in name:
        return f"`{name}`"
    fence = "`" * (1 + max(map(len, re.findall("`+", name))))
    return f"{fence} {name} {fence}"
