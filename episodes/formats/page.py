"""Records as one HTML page, which loads nothing and runs nothing."""

from collections.abc import Iterable
from typing import TextIO

from episodes.text.markup import STYLE
from episodes.text.records import Record


def start(title: str) -> str:
    return f"""<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
{STYLE}
<body class="metal" style="font: 17px system-ui; max-width: 52em; margin: 2em auto; padding: 0 1em">
"""


def write(records: Iterable[Record], file: TextIO) -> None:
    file.write(start("Tagged text"))
    hues: dict[str, int] = {}
    file.writelines(record.to_html(hues) for record in records)
