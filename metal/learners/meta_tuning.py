"""Tuning whose start and whose rates are meta-learned, so that fewer steps do.

It is first-order MAML (Finn et al. 2017) around the steps that `adapt` takes, with a learned rate
for each tensor, as in Meta-SGD (Li et al. 2017). Outside training, drafts and committees keep to
the closed form.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from metal.config import Config
from metal.learners.prototypical import Prototypical
from metal.learners.tuning import HEAD, tuned
from metal.network.support import Support
from metal.network.tagging import Adapted

# A rate has far to go, and Adam moves its logarithm by so many times the learning rate.
_GAIN = 10


class MetaTuning(Prototypical):
    def __init__(self, config: Config, vector_width: int, types: int) -> None:
        super().__init__(config, vector_width, types)
        self.names = [*dict(self.network.named_parameters()), HEAD]
        self.learned_rates = nn.ParameterList(torch.zeros(()) for _ in self.names)

    def adapt(self, support: Support, mask: Tensor | None = None) -> Adapted:
        """In training it tunes. The gradient takes the steps' directions as given."""
        start = self.closed_form(support, mask)
        if not (self.training and self.tunes(support)):
            return start
        with torch.no_grad():
            self.eval()
            stepped, offset = tuned(self.network, support, self.tuning, self.rate_scales())
            self.train()
        # Each is 1, with the gradient of a change in the rate.
        ones = [(_GAIN * (rate - rate.detach())).exp() for rate in self.learned_rates]
        pairs = zip(self.network.named_parameters(), stepped.network.parameters(), strict=True)
        weights = {
            name: old + one * (new - old).detach()
            for ((name, old), new), one in zip(pairs, ones[:-1], strict=True)
        }
        head = start.head.shifted(ones[-1] * offset)
        return replace(start, head=head).with_weights(weights)

    def rate_scales(self) -> dict[str, float]:
        rates = (float((_GAIN * rate.detach()).exp()) for rate in self.learned_rates)
        return dict(zip(self.names, rates, strict=True))
