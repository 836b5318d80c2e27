"""The page's API. It only parses, calls the project and replies."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from episodes.errors import InputError
from episodes.reading import as_records
from metal.annotate import transfers
from metal.annotate.project import Project
from metal.web.replies import reply

USUAL_PORT = 8642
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

    @app.post("/api/extend")
    def extend(record: AnyRecord, forwards: Annotated[bool, Body()]) -> Response:
        names = {str(one.id): one.name for one in project.store.snapshot().types}
        named = next(as_records(record, events=project.is_of_events)).relabelled(names)
        return reply({"draft": project.extended(named, forwards=forwards).to_json()})

    @app.post("/api/arguments")
    def arguments(record: AnyRecord) -> Response:
        return reply({"record": project.with_arguments(record).to_json()})

    @app.post("/api/try")
    def try_text(text: Text) -> Response:
        return reply({"draft": project.draft(text, answered=False).to_json()})

    @app.post("/api/answers")
    def answer(
        request: Text,
        record: AnyRecord,
        types: Annotated[list[int], Body()],
        seen: OptionalText = None,
    ) -> Response:
        """Labels are types' numbers, which outlast a renaming; `types` are those on show."""
        return reply({"outcome": project.save(next(as_records(record)), request, types, seen)})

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
        added, notes = transfers.import_labels(project, name, content)
        return reply({"added": added, "notes": notes})

    @app.get("/api/export/labels")
    def export_labels(to: str = "jsonl") -> Response:
        return download(transfers.labels_file(project, to), f"labels.{_ENDINGS.get(to, to)}")

    @app.get("/api/export/tagger")
    def export_tagger() -> Response:
        return download(transfers.tagger_archive(project), "tagger.zip")

    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    return app


def download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")
