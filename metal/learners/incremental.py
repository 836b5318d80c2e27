"""The long loop of Shen et al. 2018: one supervised network, trained further after each round."""

import copy

from torch import Tensor

from metal.config import Config
from metal.learners.descent import descend, minibatches
from metal.learners.supervised import Supervised
from metal.network.predictor import Predictor
from metal.network.support import Support

_ROUNDS_PER_TRAINING, _FEWEST_STEPS = 4, 150


class Incremental(Supervised):
    """Unlike the other learners it changes, so each simulated run needs its own."""

    def __init__(self, config: Config, vector_width: int, types: int) -> None:
        super().__init__(config, vector_width, types)
        self._train, self._learned = config.train, 0

    def adapt(self, support: Support, mask: Tensor | None = None) -> Predictor:
        """With a `mask`, a twin whose dropout stays on (Gal and Ghahramani 2016)."""
        if mask is not None:
            return copy.deepcopy(self.network).train().predictor()
        predictor, train = self.network.predictor(), self._train
        if len(support) > self._learned:
            self._learned = len(support)
            batches = minibatches(support, range(len(support)), train.batch_words)
            steps = train.epochs * support.size // (train.batch_words * _ROUNDS_PER_TRAINING)
            groups = [{"params": self.network.parameters(), "lr": train.learning_rate}]
            steps = max(steps, _FEWEST_STEPS)
            descend(self.network, groups, lambda: next(batches).loss(predictor), steps)
        return predictor
