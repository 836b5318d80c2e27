"""Prototypical networks (Snell et al. 2017): a task is learned in closed form, with no steps."""

from torch import Tensor, nn

from metal.config import LearnerConfig
from metal.network.support import Support
from metal.network.tagging import Adapted, Network


class Prototypical(nn.Module):
    def __init__(self, network: Network, config: LearnerConfig) -> None:
        super().__init__()
        self.network, self.config = network, config

    def adapt(self, support: Support, mask: Tensor | None = None) -> Adapted:
        """`mask` is a dropout mask over the dimensions of the metric space."""
        return Adapted(self.network, support.fit(self.network, mask))
