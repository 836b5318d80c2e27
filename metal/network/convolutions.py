"""The two CNNs of Shen et al. 2018, "Deep Active Learning for Named Entity Recognition"."""

from torch import Tensor, nn
from torch.nn import functional

from metal.config import NetworkConfig
from metal.encoders.batch import Layout
from metal.network.layers import LETTER_WIDTH, dropout, letter_table


class CharacterCNN(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = letter_table()
        self.convolve = nn.Conv1d(LETTER_WIDTH, width, kernel_size=3, padding=1)

    def forward(self, letters: Tensor) -> Tensor:
        """[distinct words, width]"""
        real = (letters > 0)[:, None]
        maps = self.convolve(self.embed(letters).transpose(1, 2) * real).relu()
        pooled: Tensor = (maps * real).max(2).values
        return pooled


class WordCNN(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.rate = config.dropout
        self.layers = nn.ModuleList(
            nn.Linear(3 * config.width, config.width) for _ in range(config.layers)
        )
        self.from_mean = nn.Linear(config.width, config.width) if config.sentence_mean else None

    def forward(self, states: Tensor, layout: Layout) -> Tensor:
        """[words, width]"""
        if self.from_mean:
            # Not by "mean", which ONNX's scatter lacks.
            sums = layout.reduce(functional.pad(functional.gelu(states), (0, 1), value=1), "sum")
            means = self.from_mean(sums[:, :-1] / sums[:, -1:])
            states = states + means.index_select(0, layout.sentence)
        for layer in self.layers:
            windows = layout.windows(dropout(states, self.rate, self.training))
            states = states + functional.gelu(layer(windows))
        return states
