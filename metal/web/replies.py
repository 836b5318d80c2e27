"""Replies in JSON."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import Response


def reply(value: Mapping[str, Any], status: int = 200) -> Response:
    """Escaped to ASCII, since half of an emoji has no UTF-8."""
    return Response(json.dumps(value, default=str), status, media_type="application/json")
