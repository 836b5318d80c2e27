"""Records as one HTML page, which loads nothing and runs nothing."""

import shutil
from collections import Counter
from collections.abc import Iterable
from html import escape
from tempfile import TemporaryFile
from typing import TextIO

from episodes.text.markup import STYLE, hue
from episodes.text.records import Record

_LEGEND_STYLE = """fieldset { position: sticky; top: 0; display: flex; flex-wrap: wrap; gap: .4em;
  max-height: 30vh; overflow: auto; margin: 0; padding: .6em 0; border: 0; background: Canvas }
legend { float: left; width: 100%; padding: 0; font-size: .85em }
label { padding: .2em .6em .2em .3em; border-radius: .3em; cursor: pointer }"""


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
    """The legend comes first and counts all records, which wait on disk until it is known."""
    hues: dict[str, int] = {}
    counts, total = Counter[str](), 0
    with TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as waiting:
        for record in records:
            total += 1
            counts.update(one.label for one in record.found)
            waiting.write(record.to_html(hues))
        file.write(start("Tagged text") + _legend(counts, total, hues))
        waiting.seek(0)
        shutil.copyfileobj(waiting, file)


def _legend(counts: Counter[str], records: int, hues: dict[str, int]) -> str:
    """Choosing a type leaves only its marks and their records, by style rules alone."""
    choice = (
        '<label{}><input type="radio" name="type" {}> {} <strong>{:,}</strong></label>\n'.format
    )
    choices, rules = [choice("", "checked", "all", counts.total())], list[str]()
    for at, (name, count) in enumerate(counts.most_common()):
        colour = f' style="background: hsl({hue(name, hues)} 85% 86%); color: #111"'
        choices.append(choice(colour, f'id="type-{at}"', escape(name), count))
        own = '[data-label="{}"]'.format("".join(f"\\{ord(letter):06x}" for letter in name))
        chosen = f"body:has(#type-{at}:checked)"
        rules += (
            f"{chosen} p:not(:has(mark{own})), {chosen} mark:not({own}, .event *)::after, "
            f"{chosen} .event:not(:has(mark{own}:first-child)) {{ display: none }}",
            f"{chosen} mark:not({own}, .event *) {{ all: unset }}",
        )
    return (
        f"<style>{'\n'.join([_LEGEND_STYLE, *rules])}</style>\n<fieldset>"
        f"<legend>Mentions in {records:,} record{'s' * (records != 1)}</legend>\n"
        f"{''.join(choices)}</fieldset>\n"
    )
