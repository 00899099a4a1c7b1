"""The explorer's routes, and serving them."""

import json
import socket
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from importlib.resources import files
from typing import Any

import anyio
import click
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from semchange_assets.analysis import Project
from semchange_assets.explorer import searching, studies, views
from semchange_assets.explorer.guard import LOOPBACK, Guard, keyed_address, new_key, opened_in_browser
from semchange_assets.explorer.workspace import Workspace, describe_project, stale_tables
from semchange_assets.foundation.stored_index import keep_mapped
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.report.assembly import vega_script
from semchange_assets.report.pages import render
from semchange_assets.search.query import QueryError

AT_ONCE = 6  # answers that are worked out together; more would only share the memory
SCRIPTS = [
    *(f"report/templates/{name}.js" for name in ("lines", "charts")),
    *(f"explorer/page/{name}.js" for name in ("router", "search", "word", "studies")),
]
STYLES = ["report/templates/base.css", "report/templates/report.css", "explorer/page/explorer.css"]
# Vega compiles its expressions, and sets styles of its own.
POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "connect-src 'self'; "
    "img-src data: blob:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)


async def _with_policy(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    response.headers.setdefault("content-security-policy", POLICY)
    response.headers.update({"x-content-type-options": "nosniff", "cache-control": "no-store"})
    return response


def make_app(workspace: Workspace, key: str) -> Starlette:
    answers: dict[str, Callable[..., Any]] = {
        "GET project": lambda lineage, _: describe_project(lineage),
        "GET status": lambda lineage, _: {"stale": stale_tables(lineage), "fault": workspace.fault},
        **{
            f"GET {each.__name__}": each
            for each in (
                searching.search,
                searching.passage,
                searching.company,
                searching.download,
                searching.word,
                views.view,
            )
        },
        **{"POST study": studies.add_study, "POST build": studies.build_study},
        **{"GET study": studies.show_study, "GET progress": studies.progress},
    }
    answers |= {name: answer for kind in workspace.project.kinds for name, answer in kind.requests().items()}
    turns = anyio.CapacityLimiter(AT_ONCE)

    def work_out(answer: Callable[..., Any], asked: dict[str, str]) -> Response:
        try:
            found = answer(workspace.lineage(), _Asked(asked))
        except (SemchangeError, OSError) as error:
            return JSONResponse(
                {"error": str(error), "place": error.place if isinstance(error, QueryError) else None}, 422
            )
        return Response(found, media_type="text/csv") if isinstance(found, bytes) else JSONResponse(found)

    async def api(request: Request) -> Response:
        if not (answer := answers.get(f"{request.method} {request.path_params['name']}")):
            return JSONResponse({"error": "There is no such request."}, 404)
        asked: Any = dict(request.query_params)
        with suppress(ValueError):
            asked = json.loads(await request.body()) if request.method == "POST" else asked
        if not isinstance(asked, dict) or not all(isinstance(each, str) for each in asked.values()):
            return JSONResponse({"error": "A request is a JSON object of strings."}, 400)
        if not all(
            asked.get(name, "1").isascii() and asked.get(name, "1").isdigit() and len(asked.get(name, "")) < 8
            for name in ("page", "line")
        ):
            return JSONResponse({"error": "A page is a whole number. Correct the address."}, 400)
        return await anyio.to_thread.run_sync(work_out, answer, asked, limiter=turns)

    def report(request: Request) -> Response:
        if not (page := workspace.project.data / "report" / "index.html").exists():
            return PlainTextResponse("There is no report yet. `semchange run` writes it.", 404)
        # The page brings its own policy.
        return HTMLResponse(page.read_bytes(), headers={"content-security-policy": "frame-ancestors 'none'"})

    def script(request: Request) -> Response:
        parts = [*map(_read, SCRIPTS), *views.scripts_of(workspace.project)]
        return Response("\n".join(parts), media_type="text/javascript")

    return Starlette(
        routes=[
            Route("/", lambda request: HTMLResponse(render("explorer/page/index.html"))),
            Route("/explorer.js", script),
            Route(
                "/explorer.css",
                lambda request: Response("\n".join(map(_read, STYLES)), media_type="text/css"),
            ),
            Route("/vega.js", lambda request: Response(vega_script(), media_type="text/javascript")),
            Route("/report", report),
            Route("/api/{name}", api, methods=["GET", "POST"]),
        ],
        middleware=[Middleware(Guard, key=key), Middleware(BaseHTTPMiddleware, dispatch=_with_policy)],
    )


def _read(name: str) -> str:
    return (files("semchange_assets") / name).read_text(encoding="utf-8")


class _Asked(dict[str, str]):
    def __missing__(self, name: str) -> str:
        raise SettingsError(f"The request lacks {name}. Correct the address.")


def _warm_up(workspace: Workspace) -> None:
    """So that the first search does not wait for compiled code and the index."""
    with suppress(SemchangeError, OSError):
        searching.search(workspace.lineage(), {"q": '[pos="NOUN"] [pos="NUM"] [pos="VERB"]'})


def serve(project: Project, port: int, opens_browser: bool) -> None:
    """Port 0 is any that is free."""
    workspace = Workspace(project)
    keep_mapped()
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SettingsError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
    key = new_key()
    app, address = make_app(workspace, key), keyed_address(listener.getsockname()[1], key)
    _warm_up(workspace)
    click.echo(f"The explorer is at {address}\nCtrl-C stops it.", err=True)
    try:
        with suppress(KeyboardInterrupt), opened_in_browser(address) if opens_browser else nullcontext():
            config = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", proxy_headers=False)
            uvicorn.Server(config).run([listener])
    finally:
        studies.stop_builds()
