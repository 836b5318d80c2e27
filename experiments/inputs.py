"""`metal tag` on other inputs than short English lines, before packing and after. Linux only."""

import argparse
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

from benchmark import records
from common import data, header, row
from measuring import command, corpus, write_prose

import metal
from episodes import Scores
from episodes.text.sentences import count_types

WORDS = 10_000
NEWS = {"Attack": "violence or a battle", "Election": "voters choose", "Founding": "a start"}


def cases(folder: Path) -> Iterator[tuple[str, metal.Tagger, Path]]:
    model, support = metal.Model.load("en", "cpu"), records(corpus()[-20:])
    types, lines = sorted(count_types(corpus())), write_prose(folder / "lines.txt", WORDS)
    tagger = model.adapt(support, types, tuned=False)
    yield "`en`, a sentence to a line", tagger, lines
    yield "one long document", tagger, write_prose(folder / "long.txt", WORDS, " ")
    nouns = dict.fromkeys(w for one in corpus() for w in one.words if w.islower() and len(w) > 6)
    many = [*types, *islice(nouns, 100 - len(types))]
    yield "100 types", model.adapt(support, many, tuned=False), lines
    terms = list(map("".join, islice(product(ascii_lowercase, repeat=4), 0, 400_000, 4)))
    listed = {**dict.fromkeys(types, ""), types[0]: {"terms": terms}}
    yield "100,000 terms", model.adapt(support, listed, tuned=False), lines

    posts = metal.read(data("weibo/train.conll"))
    (chinese := folder / "zh.txt").write_text("\n".join(r.text for r in posts)[:WORDS], "utf-8")
    yield (
        "`multi`, Chinese",
        metal.Model.load("multi", "cpu").adapt(posts[-20:], tuned=False),
        chinese,
    )
    roles = {k: {"description": one, "roles": "agent,place,time"} for k, one in NEWS.items()}
    yield (
        "`events`, three types with no example",
        metal.Model.load("events", "cpu").adapt((), roles),
        lines,
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    header("", "seconds", "peak MB", "packed, seconds", "peak MB", "F1 between the two")
    with TemporaryDirectory() as name:
        folder, last = Path(name), None
        for title, tagger, text in cases(folder):
            if tagger is not last:
                tagger.save(folder / "plain")
                tagger.pack(folder / "packed")
            cells, found, last = [], [], tagger
            for own in ("plain", "packed"):
                cost = command("tag", folder / own, text, "--out", out := folder / "out.jsonl")
                cells += [f"{cost.seconds:.1f}", f"{cost.megabytes:,.0f}"]
                found.append([one.found for one in metal.read(out)])
            (scores := Scores()).add(zip(*found, strict=True))
            row(title, *cells, scores.f1)


if __name__ == "__main__":
    main()
