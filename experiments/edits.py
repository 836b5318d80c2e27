"""How many edits a draft needs, against labelling from nothing, on CrossNER."""

from collections.abc import Sequence

from common import header, row
from crossner import DOMAINS, pool_and_test

import metal
from episodes import Span

SIZES, ROUND, MEASURED = (0, 10, 30), 5, 150


def edits(draft: Sequence[Span], gold: Sequence[Span]) -> int:
    """One edit adds, deletes, resizes or retypes a span. From nothing, each span is one edit."""
    left, count = list(draft), 0
    for span in gold:
        near = [one for one in left if one.start < span.end and span.start < one.end]
        costs = [
            ((one.start, one.end) != (span.start, span.end)) + (one.label != span.label)
            for one in near
        ]
        count += min(costs, default=1)
        if near:
            left.remove(near[costs.index(min(costs))])
    return count + len(left)


def main() -> None:
    model = metal.Model.load("en")
    header("", "from nothing", *(f"after {size}" for size in SIZES))
    for domain in DOMAINS:
        everything, test = pool_and_test(domain)
        held, texts = test[:MEASURED], {one.text for one in test}
        pool = [one for one in everything if one.text not in texts]
        types = sorted({span.label for one in pool for span in one.spans or ()})
        labelled: list[metal.Record] = []
        counts = [sum(len(one.spans or ()) for one in held)]
        for size in SIZES:
            while len(labelled) < size:
                picks = model.select(pool, types, labelled, count=ROUND)
                labelled += [pool[pick.fields["record"]] for pick in picks]
            drafts = zip(model.adapt(labelled, types).tag(held), held, strict=True)
            counts.append(sum(edits(one.spans or (), gold.spans or ()) for one, gold in drafts))
        row(domain, *(f"{count / len(held):.2f}" for count in counts))


if __name__ == "__main__":
    main()
