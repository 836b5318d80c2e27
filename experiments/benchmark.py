"""The time and peak memory of every feature, and the baselines' in the same run. Linux only.

Cold is with an empty feature cache. The baselines are timed on a sample.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from baselines import Classifier, IntegerClassifier, ProtoBERT
from common import RUNS, data, header, row
from measuring import Cost, call, command, corpus, empty_cache, prose, write_prose

import metal
from episodes import Episode, Record, Sampler, Sentence, write_episodes
from episodes.text.sentences import count_types

SAMPLE_WORDS, MILLION = 8000, 1_000_000


def records(part: Iterable[Sentence]) -> list[Record]:
    return [Record.from_words(one.words, one.spans) for one in part]


def show(title: str, cost: Cost, ratio: float | None = None) -> None:
    times = "" if ratio is None else f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.0f}x"
    row(title, f"{cost.seconds:,.2f}", f"{cost.megabytes:,.0f}", times)


class Benchmark:
    def __init__(self, folder: Path, device: str, scale: float) -> None:
        self.folder, self.device, self.scale = folder, device, scale
        self.support, self.types = records(corpus()[-50:]), sorted(count_types(corpus()))
        self.out = folder / "out.jsonl"

    def run(self, *arguments: object) -> Cost:
        return command(*arguments, "--device", self.device)

    def text(self, words: int, separator: str = "\n") -> Path:
        return write_prose(self.folder / "text.txt", words, separator)

    def saved(self, name: str, labelled: Iterable[Record]) -> Path:
        metal.write(labelled, path := self.folder / f"{name}.jsonl")
        return path

    def tagger(self, model: str) -> Path:
        if not (folder := self.folder / model).exists():
            metal.Model.load(model, self.device).adapt(self.support, self.types).save(folder)
        return folder

    @cached_property
    def distilled(self) -> Path:
        """A student's speed does not depend on its teacher, or on the size of its pool."""
        pool, out = self.saved("pool", records(corpus()[:1000])), self.folder / "distilled"
        teacher = self.tagger("en-small")
        show(
            "`distill`, `en-small`, 1,000 sentences",
            self.run("distill", teacher, pool, "--out", out),
        )
        return out

    def tagging(self) -> None:
        """Ratios are of words a second, to the BERT-base classifier's, which is already loaded."""
        words = int(SAMPLE_WORDS * self.scale)
        lines, on_cpu = self.text(words).read_text("utf-8").splitlines(), self.device == "cpu"
        bert = IntegerClassifier(RUNS / "bert-int8.onnx") if on_cpu else Classifier(self.device)
        bert.tag(lines[:64], 16)
        costs = (
            call(partial(bert.tag, lines, size))
            for size in ((8, 16) if on_cpu else (128, 256, 512, 1024))
        )
        baseline = min(costs, key=lambda cost: cost.seconds)
        show(f"BERT-base classifier, {words:,} words", baseline, 1)

        def compare(title: str, count: int, cost: Cost) -> None:
            show(f"{title}, {count:,} words", cost, baseline.seconds / words * count / cost.seconds)

        folders = {name: self.tagger(name) for name in ("en", "en-small")}
        sizes = {"en": words, "en-small": 2 * words, "distilled": MILLION // 2}
        for name, folder in {**folders, "distilled": self.distilled}.items():
            tagger, text = metal.Tagger.load(folder, self.device), self.text(sizes[name])
            tagger.tag(lines[:64])
            tagged = tagger.stream(metal.stream(text))
            compare(f"`{name}`, API", sizes[name], call(partial(metal.write, tagged, self.out)))
            large = sizes[name] if name == "distilled" else 3 * sizes[name]
            for count in (100, large):
                compare(
                    f"`{name}`, `tag`",
                    count,
                    self.run("tag", folder, self.text(count), "--out", self.out),
                )

    def episodes(self) -> None:
        """Ratios are of episodes a second, to ProtoBERT's."""
        path = data("few-nerd/episodes/test_5_1.jsonl.gz")
        tasks, proto = metal.read_episodes(path), ProtoBERT(self.device)
        count = int(20 * self.scale)
        proto.score(tasks[-1])
        baseline = call(lambda: list(map(proto.score, tasks[:count])))
        show(f"ProtoBERT, scoring {count} episodes", baseline, 1)
        whole = baseline.seconds / count * len(tasks)
        short = ("train.steps=1", "data.dev=[]", "wandb.mode=disabled", "episodes.ways=5")
        sample = f"data.train={self.saved('seen', records(corpus()[:20]))}"
        self.short_run(sample, *short, "episodes.sentences=5", "data.new_types=[]")
        with empty_cache():
            model = metal.Model.load(self.folder / "model", self.device)
            for state in ("cold", "warm"):
                cost = call(lambda: model.evaluate(tasks))
                show(
                    f"`evaluate`, API, {len(tasks):,} episodes, {state}", cost, whole / cost.seconds
                )
            cost = self.run("evaluate", self.folder / "model", "--episodes", path)
            show("`evaluate`, the same, warm", cost, whole / cost.seconds)
            self.training(proto, tasks)

    def short_run(self, *overrides: str) -> Cost:
        """Its weights are no good, and take as long as any."""
        out = self.folder / "model"
        return call(lambda: metal.train("few-nerd", overrides, out=out, device=self.device))

    def training(self, proto: ProtoBERT, tasks: list[Episode]) -> None:
        """Both train on 5-way 1-shot episodes that the one sampler draws from one file."""
        write_episodes(tasks[:100], path := self.folder / "episodes.jsonl")
        known = [one for task in tasks[:100] for one in (*task.support, *task.query)]
        proto.train(tasks[0])
        drawn = list(Sampler(known, 5, 1).episodes(int(6 * self.scale)))
        baseline, steps = call(lambda: list(map(proto.train, drawn))), 400
        show(f"ProtoBERT, training on {len(drawn)} episodes", baseline, 1)
        settings = (
            *(f"data.train={{path: {path}, format: episodes}}", "data.dev=[]", "data.new_types=[]"),
            *("episodes={ways: 5, shots: 1, queries: 1, open: 0, missing: 0}",),
            *(f"train.steps={steps}", "wandb.mode=disabled"),
        )
        whole = baseline.seconds / len(drawn) * steps
        for title, cost in {
            "API": self.short_run(*settings),
            "command": self.run("train", "few-nerd", *settings, "--out", self.folder / "model"),
        }.items():
            show(f"`train`, {title}, {steps} episodes, warm", cost, whole / cost.seconds)

    def adapting(self) -> None:
        """Ratios are of time, to that of encoding the same 20 sentences. Medians of 15, in turn."""
        model = metal.Model.load("en", self.device)
        works: dict[str, Callable[[list[Sentence]], object]] = {
            "encoding 20 sentences": model.vectors.batch,
            "`adapt`, API, cold": lambda one: model.adapt(records(one)),
            "the same, no tuning": lambda one: model.adapt(records(one), tuned=False),
        }

        def cold(work: Callable[[list[Sentence]], object], at: int) -> Cost:
            with empty_cache():
                return call(partial(work, corpus()[at : at + 20]))

        _, *turns = ([cold(work, at) for work in works.values()] for at in range(0, 320, 20))
        for title, costs in zip(works, zip(*turns, strict=True), strict=True):
            ratios = (own.seconds / turn[0].seconds for own, turn in zip(costs, turns, strict=True))
            seconds = median(one.seconds for one in costs)
            show(title, Cost(seconds, costs[-1].megabytes), median(ratios))
        with empty_cache():
            for size, state in ((20, "cold"), (20, "warm"), (200, "cold")):
                support = self.saved("support", records(corpus()[:size]))
                cost = self.run("adapt", support, "--out", self.folder / "adapted")
                show(f"`adapt`, with its estimate, {size} sentences, {state}", cost)

    def selecting(self) -> None:
        labelled, model = self.saved("support", self.support), metal.Model.load("en", self.device)
        with empty_cache():
            text = self.text(words := sum(map(len, islice(prose(), 2000))))
            cost = self.run("select", text, "--labelled", labelled, "--out", self.out)
            show(f"`select`, 2,000 sentences of {words:,} words, cold", cost)
        with empty_cache():
            for state in ("cold", "warm"):
                cost = self.run(
                    "select", self.text(12_000), "--labelled", labelled, "--out", self.out
                )
                show(f"`select`, 12,000 words, {state}", cost)
            pool = metal.stream(self.text(12_000))
            show("`select`, API, warm", call(lambda: model.select(pool, labelled=self.support)))
            folder, pool = self.folder / "project", metal.stream(self.text(12_000))
            with metal.Project(folder, pool, self.types, device=self.device) as project:
                show("the page's first draft, API, warm", call(project.next))
                drafts = filter(None, iter(project.next, None))
                show("20 answers", call(lambda: list(map(project.answer, islice(drafts, 20)))))

    def files(self) -> None:
        show("`--help`", command("--help"))
        for size in (1400, 14_000):
            path, shape = self.saved("labels", records(corpus()[:size])), ("--ways=5", "--shots=1")
            show(f"`stats`, {size:,} sentences", command("stats", path))
            cost = command("episodes", path, *shape, f"--count={size // 14}", "--out", self.out)
            show(f"`episodes`, {size // 14:,} from them", cost)
        for words in (MILLION, 10 * MILLION):
            text = self.text(words)
            show(f"`convert`, {words:,} words", command("convert", text, "--out", self.out))
        show("`convert`, the same, API", call(lambda: metal.write(metal.stream(text), self.out)))
        for words in (200_000, 2 * MILLION):
            cost = self.run("tag", self.distilled, self.text(words, " "), "--out", self.out)
            show(f"distilled, `tag`, {words:,} words on one line", cost)

    def large_pool(self) -> None:
        labelled = self.saved("support", self.support)
        for size in (20_000, 200_000):
            text = self.text(sum(map(len, islice(prose(), size))))
            with empty_cache():
                cost = self.run("select", text, "--labelled", labelled, "--out", self.out)
            show(f"`select`, {size:,} sentences, cold", cost)

    def large_file(self) -> None:
        for words in (2 * MILLION, 20 * MILLION):
            size = (text := self.text(words)).stat().st_size / 1e6
            show(
                f"distilled, `tag`, {size:,.0f} MB",
                self.run("tag", self.distilled, text, "--out", self.out),
            )


def main() -> None:
    names = ["tagging", "episodes", "adapting", "selecting", "files"]
    names += ["large_pool", "large_file"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--scale", type=float, default=1, help="larger samples, for a GPU")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), arguments.device, arguments.scale)
        for name in arguments.parts:
            header(name.replace("_", " "), "seconds", "peak MB", "ratio")
            getattr(benchmark, name)()


if __name__ == "__main__":
    main()
