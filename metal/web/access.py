"""Who is let in: on loopback, no other site's page; on any other address, whoever has the token."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from metal.web.replies import reply

MOST_BYTES = 50_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    address: str
    token: str | None
    guarded: str
    """How the paths start that need the token. The others hold nothing of the user's."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"].startswith(self.guarded))
        app = self.app if refusal is None else reply({"error": refusal[1]}, refusal[0])
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, is_api: bool) -> tuple[int, str] | None:
        host = headers.get("host", "")
        # A name that someone else controls can be pointed at this machine (DNS rebinding).
        if self.token is None and _name_in(host) not in ("localhost", "127.0.0.1", self.address):
            return 403, "this server does not answer under that host name"
        if headers.get("origin", f"://{host}").partition("://")[2] != host:
            return 403, "this server does not answer other sites"
        if is_api and headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return 403, "this server does not answer other sites"
        given, wanted = headers.get("authorization", "").encode(), f"Bearer {self.token}".encode()
        if is_api and self.token and not secrets.compare_digest(given, wanted):
            return 401, "open the address that the command printed, or send its token as a Bearer"
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > MOST_BYTES:
            return 413, f"a request must state its length, of {MOST_BYTES:,} bytes at most"
        return None


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
