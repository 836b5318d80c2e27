"""The page's API. It only parses, calls the project and replies."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from episodes.errors import InputError, check_choice
from episodes.files import format_suffix
from episodes.reading import as_records, stream
from episodes.writing import OutputFormat, write
from metal.annotate.project import Project

_STATIC = Path(__file__).parent / "static"
_HISTORY_PAGE = 50
_ENDINGS = {"label-studio": "json"}

Text = Annotated[str, Body(embed=True)]
OptionalText = Annotated[str | None, Body()]
AnyRecord = Annotated[dict[str, Any], Body(embed=True)]


def application(project: Project) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.exception_handler(InputError)
    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: Exception) -> Response:
        return reply(
            {"error": str(error) if isinstance(error, InputError) else "a bad request"}, 400
        )

    @app.exception_handler(OSError)
    def fail(_: Request, error: OSError) -> Response:
        return reply({"error": str(error)}, 500)

    @app.get("/api/status")
    def status() -> Response:
        return reply(project.status())

    @app.get("/api/next")
    def next_sentence() -> Response:
        found = project.next(wait=False)
        return reply({"draft": found and found.to_json()})

    @app.post("/api/draft")
    def draft(record: AnyRecord) -> Response:
        return reply({"draft": project.draft(record).to_json()})

    @app.post("/api/arguments")
    def arguments(record: AnyRecord) -> Response:
        return reply({"record": project.with_arguments(record).to_json()})

    @app.post("/api/try")
    def try_text(text: Text) -> Response:
        return reply({"draft": project.draft(text, answered=False).to_json()})

    @app.post("/api/answers")
    def answer(request: Text, record: AnyRecord, types: Annotated[list[int], Body()]) -> Response:
        """Labels are types' numbers, which outlast a renaming; `types` are those on show."""
        project.save(next(as_records(record)), request, shown=types)
        return reply({})

    @app.post("/api/undo")
    def undo(request: Text) -> Response:
        record = project.undo(request)
        return reply({"record": record and record.to_json()})

    @app.get("/api/history")
    def history(skip: int = 0) -> Response:
        answers = list(project.store.snapshot().answers.values())[::-1]
        page = answers[skip : skip + _HISTORY_PAGE]
        rows = [{"request": one.request, "record": one.record.to_json()} for one in page]
        return reply({"answers": rows, "total": len(answers)})

    @app.post("/api/search")
    def search(text: Text) -> Response:
        return reply({"records": [record.to_json() for record in project.search(text)]})

    @app.post("/api/types")
    def put_type(
        name: Text, description: Text, old: OptionalText = None, roles: OptionalText = None
    ) -> Response:
        if old is None:
            project.add_type(name, description, roles or ())
        else:
            project.change_type(old, name, description, roles)
        return reply({})

    @app.post("/api/import")
    def import_labels(name: str, content: Annotated[bytes, Body()]) -> Response:
        with TemporaryDirectory() as folder:
            ending = format_suffix(name) + ".gz" * name.lower().endswith(".gz")
            path = Path(
                folder, "labels" + "".join(c for c in ending[:20] if c.isalnum() or c == ".")
            )
            path.write_bytes(content)
            try:
                return reply({"added": project.add_labels(stream(path))})
            except InputError as error:
                raise InputError(str(error).replace(str(path), name)) from None

    @app.get("/api/export/labels")
    def export_labels(to: str = "jsonl") -> Response:
        check_choice("output format", to, OutputFormat)
        with TemporaryDirectory() as folder:
            write(project.labelled(), path := Path(folder, f"labels.{_ENDINGS.get(to, to)}"), to)
            return download(path)

    @app.get("/api/export/tagger")
    def export_tagger() -> Response:
        with TemporaryDirectory() as folder:
            project.tagger().save(path := Path(folder, "tagger"))
            return download(Path(shutil.make_archive(str(path), "zip", folder, "tagger")))

    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    return app


def reply(value: Mapping[str, Any], status: int = 200) -> Response:
    """Escaped to ASCII, since half of an emoji has no UTF-8."""
    return Response(json.dumps(value, default=str), status, media_type="application/json")


def download(path: Path) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
