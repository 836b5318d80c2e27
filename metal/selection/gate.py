"""Stream-based selection: each sentence is taken or let go as it comes."""

from collections import deque

from episodes.errors import InputError

_MEMORY = 1000


class Gate:
    """Admits the highest scores, and never more than `rate` of those met so far.

    Each sentence earns `rate` of a label. The more is saved up, the lower the bar, so that the
    rate holds when the scores drift down, as they do while a model learns.
    """

    def __init__(self, rate: float) -> None:
        if not 0 < rate <= 1:
            raise InputError(f"the labelling rate is a share above 0 and up to 1, not {rate}")
        self._rate, self._met, self._admitted = rate, 0, 0
        self._recent: deque[float] = deque(maxlen=_MEMORY)

    def admits(self, score: float) -> bool:
        self._met += 1
        self._recent.append(score)
        saved = self._rate * self._met - self._admitted
        higher = sum(other > score for other in self._recent) / len(self._recent)
        admitted = saved > 1 - 1e-9 and higher < self._rate * max(saved / 2, 1)
        self._admitted += admitted
        return admitted
