"""A folder served over HTTP on loopback, TLS in front of a port, and a headless browser."""

import select
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from socketserver import ThreadingTCPServer
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def _running(server):
    with server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def served(folder):
    with _running(ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))) as port:
        yield f"http://127.0.0.1:{port}"


@contextmanager
def behind_tls(port, certificate):
    """A port that takes TLS and passes it on, as a host's load balancer does. It writes its ``certificate``."""
    if not shutil.which("openssl"):
        pytest.skip("no openssl on the PATH")
    key, context = certificate.with_suffix(".key"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context.load_cert_chain(certificate, key)

    def relay(connection, *_):
        with (
            suppress(OSError),
            context.wrap_socket(connection, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", port)) as inner,
        ):
            while content := (ready := select.select([outer, inner], [], [])[0][0]).recv(1 << 16):
                (inner if ready is outer else outer).sendall(content)

    with _running(ThreadingTCPServer(("127.0.0.1", 0), relay)) as outer_port:
        yield outer_port


@contextmanager
def browser_page():
    """A page, and the list of addresses off this machine that it asked for. Those requests are stopped."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("no Chromium or Chrome on the PATH")
    foreign = []

    def stop(route):
        foreign.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")), stop)
        yield page, foreign
        browser.close()
