"""What more labels will bring."""

import math

NEXT_SENTENCES = 20
_EXPONENT = 0.13


def expected_gain(f1: float, sentences: int) -> float:
    """Return the points of F1 that `NEXT_SENTENCES` more should bring.

    Errors fall as a power of the labels. The power differs less between tasks than any measure of
    it on one small support would, so it is a constant.
    """
    return (100 - f1) * (1 - math.pow(1 + NEXT_SENTENCES / max(sentences, 1), -_EXPONENT))
