"""A page's own files."""

import mimetypes
from pathlib import Path

from starlette.staticfiles import StaticFiles

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def static_files(folder: Path) -> StaticFiles:
    # Windows takes media types from its registry, where scripts are often plain text.
    for ending, name in _TYPES.items():
        mimetypes.add_type(name, ending)
    return StaticFiles(directory=folder, html=True)
