"""The bundled English models on CrossNER, with sentences chosen by `bald` or at random."""

import argparse
from statistics import fmean

from common import data, header, over_seeds, row, with_mean

import metal
from episodes import Records

DOMAINS = ("ai", "music", "politics")


def pool_and_test(domain: str) -> tuple[Records, Records]:
    """`simulate` keeps the test texts out of the pool."""
    train, dev, test = (
        metal.read(data(f"crossner/{domain}/{split}.txt")) for split in ("train", "dev", "test")
    )
    return Records([*train, *dev]), test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["en", "en-small"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments, corpora = parser.parse_args(), list(map(pool_and_test, DOMAINS))
    header("", *DOMAINS, "mean")
    for name in arguments.models:
        model = metal.Model.load(name)
        curves = [
            metal.simulate(model, *one, words=[1000], seeds=arguments.seeds) for one in corpora
        ]
        for strategy in ("bald", "random"):
            runs = zip(*(one.f1(strategy)[0] for one in curves), strict=True)
            row(f"`{name}`, 1,000 words by `{strategy}`", *over_seeds(map(with_mean, runs)))
        taggers = (model.adapt(types=one.types[0]) for one in curves)
        scores = [tagger.evaluate(one[1]).f1 for tagger, one in zip(taggers, corpora, strict=True)]
        row(f"`{name}`, names alone", *scores, fmean(scores))


if __name__ == "__main__":
    main()
