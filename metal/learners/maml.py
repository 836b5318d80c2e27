"""MAML (Finn et al. 2017), with its head started from prototypes (Triantafillou et al. 2020).

The closed-form head fits its own support almost perfectly, which leaves no gradient to follow.
So each step fits it on two thirds of the support, and takes the loss on the rest.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from episodes.errors import InputError
from metal.config import Config
from metal.learners.inner_loop import InnerLoop, inner_loop
from metal.learners.prototypical import Prototypical
from metal.network.head import head_columns
from metal.network.support import HEAD_WORDS, Support
from metal.network.tagging import Adapted, Network

_FOLDS = 3
# The scores are far more sensitive to the head than to the rest, and one rate serves both.
_HEAD_SCALE = 0.15
# The span scorer makes the loss several times as steep, and plain steps would overshoot.
_WITH_SCORER = 0.2
_MODULES = {
    "encoder": ("top.",),
    "characters": ("characters.", "from_characters."),
    "context": ("from_vectors.", "gaps", "focus.", "context.", "prior."),
    "decoder": ("decoder.", "mixer."),
    "metric": ("metric.",),
    "head": (),
}


class MAML(Prototypical):
    def __init__(self, config: Config, vector_width: int, types: int) -> None:
        super().__init__(config, vector_width, types)
        prefixes = tuple(prefix for part in self.config.adapt for prefix in _MODULES[part])
        self.names = [
            name
            for name, weight in self.network.named_parameters()
            if name.startswith(prefixes) and weight.requires_grad
        ]
        self.learned_rates = nn.ParameterList()
        if self.config.engine == "learn2learn-meta-sgd":
            # One type's worth of head: its rates are shared by all columns, and so by all types.
            shapes = [weight.shape for weight in self._weights(columns=1)]
            self.learned_rates.extend(torch.zeros(shape) for shape in shapes)

    def adapt(self, support: Support, mask: Tensor | None = None) -> Adapted:
        """In training, the result is differentiable through the steps, to first or second order."""
        config, support = self.config, support.within(HEAD_WORDS)
        weights = self._weights(head_columns(len(support.types), self.network.config))
        rates: list[Tensor | float] = [config.rate * rate.exp() for rate in self.learned_rates]
        # Only meta-training needs learn2learn, so a trained model works wherever MetaL does.
        engine = config.engine if self.training else "builtin"
        first_order = config.order == 1 or not self.training
        with torch.enable_grad():
            loop = inner_loop(engine, weights, rates or [config.rate] * len(weights), first_order)
            loop = loop.clone()
            for step in range(config.steps if support else 0):
                loss = self._held_out_loss(loop, support, mask, step)
                if not loss.isfinite():
                    raise InputError("MAML's inner steps diverged; take fewer, or lower the rate")
                loop.adapt(loss)
        network, offset = self._unpack(loop)
        return _shifted(Adapted(network, support.fit(network, mask)), offset)

    def needs_tuning(self, support: Support) -> bool:
        """Its own steps take the place of tuning, until the support outgrows one head."""
        return support.size > HEAD_WORDS

    def _weights(self, columns: int) -> list[Tensor]:
        """What the steps change: parts of the network, then an offset from the closed-form head."""
        weights: list[Tensor] = [self.network.get_parameter(name) for name in self.names]
        if "head" in self.config.adapt:
            weights.append(
                nn.Parameter(self.network.mean.new_zeros(self.network.metric.width, columns))
            )
        return weights

    def _unpack(self, loop: InnerLoop) -> tuple[Network, Tensor | None]:
        weights = list(loop.parameters())
        offset = weights.pop() if "head" in self.config.adapt else None
        if not weights:
            return self.network, offset
        return self.network.with_weights(dict(zip(self.names, weights, strict=True))), offset

    def _held_out_loss(
        self, loop: InnerLoop, support: Support, mask: Tensor | None, step: int
    ) -> Tensor:
        folds = min(_FOLDS, len(support))
        held = torch.arange(len(support), device=support.device) % folds == step % folds
        network, offset = self._unpack(loop)
        words = network.read(support.batch)
        head = support.fit(network, mask, words, among=~held)
        adapted = _shifted(Adapted(network, head), offset)
        loss = adapted.loss(words, support.labels, support.batch.layout, support.word_weights(held))
        return loss * (_WITH_SCORER if network.config.span_width else 1)


def _shifted(adapted: Adapted, offset: Tensor | None) -> Adapted:
    if offset is None:
        return adapted
    return replace(adapted, head=adapted.head.shifted(_HEAD_SCALE * offset))
