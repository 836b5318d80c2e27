"""Runs the page's server until it is interrupted."""

import errno
import secrets
import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from episodes.errors import InputError
from metal.annotate.access import Guard
from metal.annotate.project import Project
from metal.annotate.server import application

USUAL_PORT = 8642


def listen(host: str, port: int | None) -> socket.socket:
    """With no `port`, the usual one, or any other if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(host, 0)
        raise InputError(f"cannot listen on {host}, port {port or USUAL_PORT}: {error}") from None


def serve(project: Project, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """`announce` is given the page's address."""
    address, port = listener.getsockname()[:2]
    # asyncio sets this only on sockets that it made; without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token = None if ip_address(address).is_loopback else secrets.token_urlsafe(24)
    name = f"[{address}]" if ":" in address else address
    name = socket.gethostname() if ip_address(address).is_unspecified else name
    app = Guard(application(project), address, token)
    # A request takes the interpreter's lock many times, and must not wait long for the workers.
    sys.setswitchinterval(0.001)
    project.status()
    # A browser never sends the part after #, so the token stays out of logs and referrers.
    announce(f"http://{name}:{port}/" + (f"#token={token}" if token else ""))
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])
