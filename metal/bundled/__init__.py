"""What comes with MetaL ready trained. Each folder is what `metal train NAME` writes."""

from collections.abc import Iterable
from pathlib import Path

FOLDER = Path(__file__).parent
DEFAULT = FOLDER / "en"
_ENGLISH_SHARE = 0.97


def names() -> list[str]:
    return sorted(card.parent.name for card in FOLDER.glob("*/README.md"))


def suits_english(words: Iterable[str]) -> bool:
    """Return whether so few of these have letters beyond ASCII that an English model will do."""
    is_ascii = [word.isascii() for word in words if word.isalpha()]
    return sum(is_ascii) >= _ENGLISH_SHARE * len(is_ascii)
