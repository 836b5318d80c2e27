"""Prototypical networks (Snell et al. 2017): a task is learned in closed form."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from metal.config import Config
from metal.learners.base import Learner
from metal.learners.tuning import tuned
from metal.network.head import Head
from metal.network.predictor import Predictor
from metal.network.support import HEAD_WORDS, Support
from metal.network.tagging import Adapted, Network


class Prototypical(Learner):
    network: Network

    def __init__(self, config: Config, vector_width: int, types: int) -> None:
        super().__init__(config, vector_width, types)
        self.network, self.tuning = Network(vector_width, config.network), config.tuning

    def adapt(self, support: Support, mask: Tensor | None = None) -> Adapted:
        return self.closed_form(support, mask)

    def closed_form(self, support: Support, mask: Tensor | None = None) -> Adapted:
        return Adapted(self.network, support.within(HEAD_WORDS).fit(self.network, mask))

    def learn(self, support: Support) -> Adapted:
        if self.tunes(support):
            return tuned(self.network, support, self.tuning, self.rate_scales())[0]
        return self.adapt(support)

    def learn_each(self, supports: Sequence[Support], tuned: bool) -> list[Predictor]:
        """Small supports are read together, which is quicker."""
        is_large = any(one.size > HEAD_WORDS or (tuned and self.tunes(one)) for one in supports)
        if is_large or self.config.name == "maml":
            return super().learn_each(supports, tuned)
        words = self.network.read(Support.together(supports))
        parts = words.split([sum(one.layout.lengths) for one in supports])
        heads = (one.fit(self.network, words=own) for one, own in zip(supports, parts, strict=True))
        return [Adapted(self.network, head) for head in heads]

    def tunes(self, support: Support) -> bool:
        return bool(self.tuning.steps) and len(support) > 1 and self.needs_tuning(support)

    def rate_scales(self) -> dict[str, float]:
        return {}

    def needs_tuning(self, support: Support) -> bool:
        return support.mentions >= self.tuning.least_mentions

    def restore(self, tensors: Mapping[str, Tensor]) -> Adapted:
        return Adapted(self.network, Head(**tensors))
