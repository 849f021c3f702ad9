"""The HTTP server. It listens on loopback, and answers only pages of its own origin."""

import json
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from strawberry.http.ides import get_graphql_ide_html

from pathlens.api.graphql.schema import MAX_BYTES, query, refusal
from pathlens.errors import InputError

HOST = "127.0.0.1"
_OWN_NAMES = {HOST, "localhost", "::1"}


class SameOrigin:
    """Refuses what a foreign page can make a browser send: its own Origin, or its own Host by DNS rebinding."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and not _is_own(Headers(scope=scope)):
            app = JSONResponse(refusal("This server answers only its own pages, on loopback."), 403)
        await app(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    host = headers.get("host", "")
    try:
        name = URL(f"//{host}").hostname
    except ValueError:
        return False
    return name in _OWN_NAMES and headers.get("origin", f"http://{host}") == f"http://{host}"


async def _graphql(request: Request) -> Response:
    if request.method != "POST" and "query" not in request.query_params:
        return HTMLResponse(get_graphql_ide_html("graphiql"))
    try:
        if request.method == "POST":
            asked = json.loads(await request.body())
        else:
            asked = {
                **request.query_params,
                "variables": json.loads(request.query_params.get("variables", "null")),
            }
        text, variables, operation = asked["query"], asked.get("variables"), asked.get("operationName")
    except (ValueError, TypeError, KeyError, RecursionError):
        text = variables = operation = None
    if not (isinstance(text, str) and isinstance(variables, dict | None) and isinstance(operation, str | None)):
        return JSONResponse(refusal('Expected JSON such as {"query": "{ runs { name } }", "variables": {}}.'), 400)
    return Response(
        json.dumps(await run_in_threadpool(query, text, variables, operation)), media_type="application/json"
    )


def create_app() -> Starlette:
    routes = [
        Route("/", lambda _: RedirectResponse("/graphql")),
        Route("/graphql", _graphql, methods=["GET", "POST"]),
    ]
    return Starlette(routes=routes, middleware=[Middleware(SameOrigin)], max_body_size=MAX_BYTES)


def serve(port: int, ready: Callable[[str], Any]) -> None:
    """Serve until interrupted. ``ready`` gets the address once the port is ours."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with listener:
        # Small answers would otherwise wait 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        ready(f"http://{HOST}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(create_app(), log_level="warning", ws="none")).run([listener])
