"""The API of `metal serve`. It only parses, calls the tagger and replies."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field

from metal.base_tagger import BaseTagger
from metal.deploy.batching import Batcher
from metal.web import serving
from metal.web.replies import reply
from metal.web.static_files import static_files

USUAL_PORT = 8643
MOST_TEXTS, MOST_CHARACTERS, MOST_WAITING = 10_000, 1_000_000, 5_000_000
_STATIC = Path(__file__).parent / "static"


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")
    texts: list[str] = Field(examples=[["Take 20 mg of omeprazole."]])


class Tagged(BaseModel):
    records: list[dict[str, Any]] = Field(description="Each as a JSON line of `metal tag`.")


class Health(BaseModel):
    status: str


class Refusal(BaseModel):
    error: str


def application(tagger: BaseTagger[Any]) -> FastAPI:
    app, batcher = FastAPI(title="MetaL tagger", docs_url=None, redoc_url=None), Batcher(tagger.tag)
    refusals = {
        400: "The body is not as described.",
        401: "The token is missing or wrong.",
        413: f"Over {MOST_TEXTS:,} texts, or over {MOST_CHARACTERS:,} characters in all.",
        503: f"Over {MOST_WAITING:,} characters are waiting; try again later.",
    }

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        return reply({"error": f'send {{"texts": ["..."]}} as application/json ({cause})'}, 400)

    @app.post(
        "/tag",
        response_model=Tagged,
        responses={
            code: {"model": Refusal, "description": text} for code, text in refusals.items()
        },
    )
    async def tag(body: Texts) -> Response:
        """Find the tagger's types. There is one record for each text, in order."""
        if len(body.texts) > MOST_TEXTS or sum(map(len, body.texts)) > MOST_CHARACTERS:
            return reply({"error": refusals[413]}, 413)
        if batcher.waiting_characters > MOST_WAITING:
            return reply({"error": refusals[503]}, 503)
        return reply({"records": [one.to_json() for one in await batcher.tag(body.texts)]})

    @app.get("/health", response_model=Health)
    async def health() -> Response:
        """Answer, with no token, as soon as the tagger is loaded."""
        return reply({"status": "ok"})

    # FastAPI's own page would load its scripts from another site.
    @app.get("/", include_in_schema=False)
    @app.get("/docs", include_in_schema=False)
    def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    app.mount("/static", static_files(_STATIC))
    return app


def serve(
    tagger: BaseTagger[Any],
    host: str = "127.0.0.1",
    port: int | None = None,
    announce: Callable[[str], None] = print,
) -> None:
    """Answer `POST /tag` until interrupted. `announce` is given the address, with any token."""
    with serving.listen(host, port, USUAL_PORT) as listener:
        tagger.tag(["Some taggers load their encoder on first use."])
        serving.serve(application(tagger), "/tag", listener, announce)
