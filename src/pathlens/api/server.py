"""The HTTP server: the explorer, GraphiQL and GraphQL. On loopback it answers only pages of its own origin."""

import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from strawberry.asgi import GraphQL
from strawberry.types import ExecutionResult

from pathlens.api.graphql.schema import MAX_BYTES, execute, schema
from pathlens.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LEAST_TOKEN = 16
MAX_CONNECTIONS = 512
_PAGES = Path(__file__).with_name("pages")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@dataclass(frozen=True)
class Guard:
    """Refuses what a foreign page can make a browser send: its own Origin, or its own Host by DNS rebinding.

    With a ``token`` any Host will do, but queries need the token. The pages hold no data, and ask for it.
    """

    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        try:
            own = self.token is not None or URL(f"//{host}").hostname in LOOPBACK
        except ValueError:
            own = False
        if not own or headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return _refused("This server answers only its own pages.", 403)
        given = headers.get("authorization", "").removeprefix("Bearer ").encode("latin-1")
        if self.token and _is_query(Request(scope)) and not secrets.compare_digest(given, self.token.encode()):
            return _refused("Send the server's token as 'Authorization: Bearer TOKEN'.", 401)
        return None


def _refused(message: str, status: int) -> Response:
    return JSONResponse({"errors": [{"message": message}]}, status)


def _is_query(request: Request) -> bool:
    return request.method == "POST" or "query" in request.query_params


def _file(path: Path) -> Callable[[Request], Response]:
    """The vendored libraries are shipped gzipped, and sent so."""
    packed = {"Content-Encoding": "gzip"} if path.suffix == ".gz" else {}
    kind = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}[
        Path(path.name.removesuffix(".gz")).suffix
    ]
    return lambda request: FileResponse(path, headers=_PAGE_HEADERS | packed, media_type=kind)


class _GraphQL(GraphQL[None, None]):
    """Strawberry's view, with our own copy of GraphiQL. Resolvers wait for Neo4j, so they run in threads."""

    async def render_graphql_ide(self, request: Request) -> Response:
        return _file(_PAGES / "graphiql.html")(request)

    async def execute_operation(self, *arguments: Any, **keywords: Any) -> ExecutionResult:
        asked = keywords["request_data"]
        return await run_in_threadpool(execute, asked.query or "", asked.variables, asked.operation_name)


def create_app(token: str | None = None) -> Starlette:
    files = [path for path in _PAGES.rglob("*") if path.suffix in (".js", ".css", ".gz")]
    routes = [
        Route("/", _file(_PAGES / "explorer.html")),
        Route("/graphql", _GraphQL(schema), methods=["GET", "POST"]),
        *(Route(f"/pages/{path.relative_to(_PAGES).as_posix().removesuffix('.gz')}", _file(path)) for path in files),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, token)], max_body_size=MAX_BYTES)


def serve(host: str, port: int, token: str | None, ready: Callable[[str], Any]) -> None:
    """Serve until interrupted. ``ready`` gets the address once the port is ours."""
    if (host not in LOOPBACK or token is not None) and len(token or "") < LEAST_TOKEN:
        raise InputError(
            f"To listen beyond loopback, set PATHLENS_TOKEN to a secret of at least {LEAST_TOKEN} characters."
        )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from None
    with listener:
        # Small answers would otherwise wait 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(create_app(token), log_level="warning", ws="none", limit_concurrency=MAX_CONNECTIONS)
        uvicorn.Server(config).run([listener])
