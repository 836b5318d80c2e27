"""Runs a server until it is interrupted."""

import errno
import gc
import os
import re
import secrets
import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from episodes.errors import InputError
from metal.web.access import Guard

_SHORTEST_TOKEN = 16


def listen(host: str, port: int | None, usual: int) -> socket.socket:
    """With no `port`, the usual one, or any other if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, usual if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(host, 0, usual)
        raise InputError(f"cannot listen on {host}, port {port or usual}: {error}") from None


def serve(
    app: ASGIApp, guarded: str, listener: socket.socket, announce: Callable[[str], None]
) -> None:
    """`guarded` is as for a `Guard`, and `announce` is given the page's address."""
    address, port = listener.getsockname()[:2]
    # asyncio sets this only on sockets that it made; without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token = None if ip_address(address).is_loopback else _token()
    name = f"[{address}]" if ":" in address else address
    name = socket.gethostname() if ip_address(address).is_unspecified else name
    app = Guard(app, address, token, guarded)
    # A request takes the interpreter's lock many times, and must not wait long for the workers.
    sys.setswitchinterval(0.0002)
    gc.freeze()  # or each full collection would stop requests while it went through a large pool
    # A browser never sends the part after #, so the token stays out of logs and referrers.
    announce(f"http://{name}:{port}/" + (f"#token={token}" if token else ""))
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])


def _token() -> str:
    token = os.environ.get("METAL_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch(rf"[\w.~-]{{{_SHORTEST_TOKEN},}}", token, re.ASCII):
        raise InputError(f"METAL_TOKEN must be {_SHORTEST_TOKEN} or more letters, digits, - or _")
    return token
