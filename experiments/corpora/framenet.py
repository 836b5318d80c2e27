"""FrameNet 1.7: a sample of each frame's examples, and the descriptions of frames and roles."""

import re
from collections.abc import Container, Iterator
from pathlib import Path
from random import Random
from typing import Any

from corpora.files import nltk_corpus, write_json, write_records
from episodes import Event, Record, Span

# The frames that GENEVA's dev and test types stand for.
KEPT_BACK = """
    Attack Attempt_suasion Avoiding Becoming Being_located Catastrophe
    Cause_change_of_position_on_a_scale Cause_to_make_progress Change_of_leadership Clothing
    Coming_to_believe Commerce_buy Commerce_sell Confronting_problem Connect Convincing Defending
    Delivery Departing Difficulty Earnings_and_losses Giving Interior_profile_relation
    Judgment_communication Judgment_direct_address Killing Offering Operational_testing
    Participation Perception_active Placing Preventing_or_letting Removing Request Research
    Response Reveal_secret Revenge Self_motion Sending Shopping Spatial_contact Terrorism Testing
    Transfer Wearing
"""
PER_WORD, PER_FRAME = 15, 60


def build(folder: Path) -> None:
    framenet, records, ontology = nltk_corpus("framenet", "framenet_v17"), [], {}
    # The examples repeat FrameNet's running text, which GENEVA's dev and test sentences are from.
    running = {_key(one.text) for one in framenet.ft_sents()}
    for frame in sorted(framenet.frames(), key=lambda one: one.name):
        if frame.name in KEPT_BACK.split():
            continue
        roles = {
            name: _first_sentence(role.definitionMarkup)
            for name, role in frame.FE.items()
            if role.coreType.startswith("Core") or name in ("Place", "Time")
        }
        random, examples = Random(frame.name), []
        for word in frame.lexUnit.values():
            own = [e for e in _examples(word, frame.name, roles) if _key(e.text) not in running]
            examples += random.sample(own, min(len(own), PER_WORD))
            word.exemplars = word.subCorpus = []  # NLTK would keep all of them in memory
        if examples:
            records += random.sample(examples, min(len(examples), PER_FRAME))
            description = _first_sentence(frame.definitionMarkup)
            ontology[frame.name] = {"description": description, "roles": roles}
    write_records(records, folder / "examples.jsonl.gz")
    write_json(ontology, folder / "ontology.json")


def _examples(word: Any, frame: str, roles: Container[str]) -> Iterator[Record]:
    for labels in (one for sentence in word.exemplars for one in sentence.annotationSet):
        if not (parts := labels.get("Target")):
            continue
        arguments = tuple(Span(*one) for one in labels.FE[0] if one[2] in roles)
        event = Event(parts[0][0], parts[-1][1], frame, arguments=arguments)
        yield Record(labels.text.rstrip()).with_events([event])


def _key(text: str) -> str:
    return re.sub(r"\W", "", text).lower()


def _first_sentence(markup: str) -> str:
    text = re.sub(r"<[^>]*>", "", markup.partition("<ex>")[0]).replace("_", " ")
    return re.split(r'(?<=\.)(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z("])', " ".join(text.split()))[0]
