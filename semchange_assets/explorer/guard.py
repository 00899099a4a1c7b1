"""Who gets in to a server of ours. As in Jupyter: this machine, the server's own page, and a secret key."""

import re
import secrets
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"
# Any port, since an ssh tunnel may have its own. No other name: a site can point its own here.
OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::([0-9]{1,5}))?")
COOKIE_SECONDS = 30 * 24 * 3600  # so that it outlasts the browser; the key itself ends with the server


def new_key() -> str:
    return secrets.token_hex(24)


def keyed_address(port: int, key: str) -> str:
    return f"http://{LOOPBACK}:{port}/?key={key}"


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Other users can read a browser's command line, so it is given a private file that leads on."""
    with TemporaryDirectory(prefix="semchange-", ignore_cleanup_errors=True) as folder:
        (page := Path(folder) / "open.html").write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">'
            f'<a href="{address}">Open semchange</a>',
            encoding="utf-8",
        )
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield


class Guard:
    """ASGI middleware. The key comes as `?key=KEY`, as `Authorization: Bearer KEY`, or in the cookie for
    which `/?key=KEY` is traded."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self.app, self.key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self.app
        if scope["type"] != "lifespan" and (instead := self._intercept(HTTPConnection(scope))):
            answer = instead if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)

    def _is_key(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self.key.encode())

    def _intercept(self, request: HTTPConnection) -> Response | None:
        headers = request.headers
        if not (host := OWN_HOST.fullmatch(headers.get("host", "").lower())):
            return PlainTextResponse(f"semchange answers only at {LOOPBACK} or localhost.", 403)
        only_reads = request.scope.get("method") in ("GET", "HEAD")
        is_entry = only_reads and request.scope["path"] == "/"  # where a link from elsewhere may lead
        origin = headers.get("origin")
        # A page on another port of this machine is "same-site", and its requests do carry the cookie.
        if origin not in (None, f"http://{host[0]}") or (
            headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_entry
        ):
            return PlainTextResponse("semchange answers only its own page.", 403)
        cookie = f"semchange-{host[1] or 80}"  # cookies ignore ports, so two servers would share one
        is_in_address = self._is_key(request.query_params.get("key", ""))
        if is_in_address and is_entry:
            # Not Strict, which would be withheld on the way from the private file.
            onward = RedirectResponse("/", 303, {"cache-control": "no-store"})
            onward.set_cookie(cookie, self.key, COOKIE_SECONDS, httponly=True, samesite="lax")
            return onward
        if (
            is_in_address
            or self._is_key(headers.get("authorization", "").rpartition(" ")[2])
            or (self._is_key(request.cookies.get(cookie, "")) and (only_reads or origin))
        ):
            return None
        return PlainTextResponse(
            "This needs the key, which is new each time that semchange starts. "
            "Open the whole address that it printed in its terminal, which ends in ?key=…",
            403,
        )
