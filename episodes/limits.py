"""Sizes far above real use, past which MetaL refuses at once."""

from episodes.errors import InputError

RECORD_CHARACTERS = 50_000_000
DISTINCT_TAGS = 5000
TYPES = 200
DEPTH = 100
YAML_VALUES = 1_000_000
SUPPORT_WORDS = 100_000
TERMS = 2_000_000
PATTERN_REPEATS = 100_000
PATTERN_SECONDS = 1


def check_record_length(characters: int) -> None:
    if characters > RECORD_CHARACTERS:
        raise InputError(
            f"a record is longer than the limit of {RECORD_CHARACTERS:,} characters; split it"
        )
