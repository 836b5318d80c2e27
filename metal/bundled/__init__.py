"""What comes with MetaL ready trained. Each folder is what `metal train NAME` writes."""

from pathlib import Path

FOLDER = Path(__file__).parent
DEFAULT = FOLDER / "en"


def names() -> list[str]:
    return sorted(card.parent.name for card in FOLDER.glob("*/README.md"))
