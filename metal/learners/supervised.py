"""Ordinary training on all seen types, and ordinary fine-tuning on a support set."""

import copy
from collections.abc import Mapping

from torch import Tensor

from metal.config import Config
from metal.learners.base import Learner
from metal.learners.descent import descend, minibatches, step_count
from metal.network.predictor import Predictor
from metal.network.supervised import SupervisedNetwork
from metal.network.support import Support
from metal.runtime.randomness import initialising

# The new output layer starts from nothing, so it has further to go than the rest.
_OUTPUT_RATE = 20


class Supervised(Learner):
    network: SupervisedNetwork

    def __init__(self, config: Config, vector_width: int, types: int) -> None:
        super().__init__(config, vector_width, types)
        self.network = SupervisedNetwork(vector_width, config.network, types)
        self.tuning = config.tuning

    def adapt(self, support: Support, mask: Tensor | None = None) -> Predictor:
        """A new output layer, then gradient steps on every weight. Names and `mask` are unused."""
        network = copy.deepcopy(self.network)
        with initialising():
            network.start_types(len(support.types))
        predictor, batches = network.predictor(), minibatches(support, range(len(support)))

        body = [one for name, one in network.named_parameters() if not name.startswith("typed")]
        output = [one for name, one in network.named_parameters() if name.startswith("typed")]
        groups = [
            {"params": body, "lr": self.tuning.rate},
            {"params": output, "lr": _OUTPUT_RATE * self.tuning.rate},
        ]
        steps = step_count(support, self.tuning)
        descend(network, groups, lambda: next(batches).loss(predictor), steps)
        return predictor

    def restore(self, tensors: Mapping[str, Tensor]) -> Predictor:
        return self.network.predictor()
