"""The page's API. It only parses, calls the project and replies."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError

from episodes.errors import InputError
from episodes.ontology import describe_roles
from episodes.reading import as_records
from metal.annotate import transfers
from metal.annotate.answers import Answer
from metal.annotate.project import Project
from metal.web.replies import reply
from metal.web.static_files import static_files

USUAL_PORT = 8642
_STATIC = Path(__file__).parent / "static"
_PAGE = 30
_ENDINGS = {"label-studio": "json"}

Text = Annotated[str, Body(embed=True)]
OptionalText = Annotated[str | None, Body()]
Flag = Annotated[bool, Body()]
File = Annotated[bytes, Body()]
Skip = Annotated[int, Query(ge=0)]
AnyRecord = Annotated[dict[str, Any], Body(embed=True)]


def application(project: Project) -> FastAPI:
    app, identity = FastAPI(openapi_url=None), project.store.note("id")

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
        needs = project.needs
        return reply({"id": identity, "needs": needs} | ({} if needs else project.status()))

    @app.post("/api/pool")
    def start(name: str, content: File = b"", model: str | None = None) -> Response:
        project.start(name, content, model)
        return status()

    @app.post("/api/ontology")
    def add_types(text: Text) -> Response:
        project.add_types(transfers.typed_types(text))
        return status()

    @app.get("/api/next")
    def next_sentence(labeller: str = "", tab: str = "") -> Response:
        found = project.next(wait=False, labeller=labeller, holder=tab)
        return reply({"draft": found and found.to_json()})

    @app.post("/api/hold")
    def renew_lease(text: Text, tab: str) -> Response:
        project.queues.hold(tab, text)
        return reply({})

    @app.post("/api/draft")
    def draft(record: AnyRecord, labeller: str = "") -> Response:
        return reply({"draft": project.draft(record, labeller=labeller).to_json()})

    @app.post("/api/extend")
    def extend(record: AnyRecord, forwards: Flag, labeller: str = "") -> Response:
        names = {str(one.id): one.name for one in project.store.snapshot().types}
        named = next(as_records(record, events=project.is_of_events)).relabelled(names)
        longer = project.extended(named, forwards=forwards, labeller=labeller)
        return reply({"draft": longer.to_json()})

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
        labeller: str = "",
    ) -> Response:
        """Labels are types' numbers, which outlast a renaming; `types` are those on show."""
        outcome = project.save(next(as_records(record)), request, types, seen, labeller)
        return reply({"outcome": outcome})

    @app.post("/api/undo")
    def undo(request: Text, labeller: str = "") -> Response:
        """It names its answer, so that a repeat takes back no other."""
        record = project.undo(request, labeller=labeller)
        is_restored = record and project.store.snapshot().labels_of(record.text)
        return reply({"record": record and record.to_json(), "is_restored": bool(is_restored)})

    @app.get("/api/history")
    def history(skip: Skip = 0, everyone: bool = False, labeller: str = "") -> Response:
        if everyone:
            answers = [one.in_force for one in project.store.snapshot().texts.values()][::-1]
        else:
            latest: dict[str, Answer] = {}
            answers = [a for a in project.history(labeller) if latest.setdefault(a.key, a) is a]
        rows = [
            {"request": one.request, "labeller": one.labeller, "record": one.record.to_json()}
            for one in answers[skip : skip + _PAGE]
        ]
        return reply({"rows": rows, "total": len(answers)})

    @app.post("/api/search")
    def search(text: Text, by_meaning: Flag = False, skip: Skip = 0) -> Response:
        total, hits = project.hits(text, by_meaning, skip, _PAGE)
        rows = [{"record": one.to_json(), "marks": marks} for one, marks in hits]
        return reply({"rows": rows, "total": total})

    @app.get("/api/review")
    def review(skip: Skip = 0) -> Response:
        items = project.review()
        rows = [one.to_json() for one in items[skip : skip + _PAGE]]
        return reply({"rows": rows, "total": len(items), "agreement": project.agreement()})

    @app.post("/api/types")
    def put_type(
        name: Text, description: Text, old: OptionalText = None, roles: OptionalText = None
    ) -> Response:
        if old is None:
            project.add_type(name, description, roles or ())
        else:
            own = project.store.snapshot().described.roles.get(old, {})
            project.change_type(old, name, description, own | describe_roles(roles or ()))
        return reply({})

    @app.post("/api/types/remove")
    def remove_type(name: Text, into: OptionalText = None) -> Response:
        project.remove_type(name, into=into)
        return reply({})

    @app.post("/api/roles")
    def change_role(type: Text, role: Text, into: OptionalText = None) -> Response:
        project.change_role(type, role, into)
        return reply({})

    @app.post("/api/import")
    def import_labels(name: str, content: File = b"") -> Response:
        added, notes = transfers.import_labels(project, name, content)
        return reply({"added": added, "notes": notes})

    @app.get("/api/export/labels")
    def export_labels(to: str = "jsonl") -> Response:
        return download(transfers.labels_file(project, to), f"labels.{_ENDINGS.get(to, to)}")

    @app.get("/api/export/tagger")
    def export_tagger() -> Response:
        return download(transfers.tagger_archive(project), "tagger.zip")

    app.mount("/", static_files(_STATIC))
    return app


def download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")
