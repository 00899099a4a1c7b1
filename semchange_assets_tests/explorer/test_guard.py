"""Who gets past the guard."""

import os
import queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
import pytest

from semchange_assets.explorer import guard
from semchange_assets_tests.explorer.serving import explorer
from semchange_assets_tests.small_project import write_project

OWN, COOKIE = "http://localhost:8000", "semchange-8000=secret"


def sent(method, address, **headers):
    """The first message that is sent back, or None if the request is let in."""
    messages, (path, _, query) = [], address.partition("?")
    headers = {"host": "localhost:8000"} | headers
    scope = {
        "path": path,
        "query_string": query.encode(),
        "headers": [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()],
    } | ({"type": "websocket"} if method == "WS" else {"type": "http", "method": method})

    async def send(message):
        messages.append(message)

    anyio.run(guard.Guard(lambda *_: send(None), "secret"), scope, None, send)
    return messages[0]


@pytest.mark.parametrize(
    ("method", "address", "headers"),
    [
        ("GET", "/api?key=secret", {}),
        ("POST", "/api", {"authorization": "Bearer secret"}),
        ("GET", "/", {"cookie": COOKIE, "sec_fetch_site": "cross-site"}),
        ("POST", "/api", {"cookie": f"semchange-3000=other; {COOKIE}", "origin": OWN}),
        ("WS", "/api", {"cookie": COOKIE, "origin": OWN}),
    ],
)
def test_the_key_lets_in(method, address, headers):
    assert sent(method, address, **headers) is None


@pytest.mark.parametrize("method", ["GET", "POST", "WS"])
@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("/", {"origin": OWN}),
        ("/?key=sécret", {"authorization": "Bearer ", "cookie": "semchange-3000=secret"}),
        ("/?key=secret", {"host": "localhost.example:8000"}),
        ("/", {"cookie": COOKIE, "origin": "http://localhost:8001"}),
        ("/", {"cookie": COOKIE, "origin": "null"}),
        ("/api", {"cookie": COOKIE, "sec_fetch_site": "same-site"}),
    ],
)
def test_all_else_is_refused(method, address, headers):
    answer = sent(method, address, **headers)
    assert answer["type"] == "websocket.close" if method == "WS" else answer["status"] == 403


def test_the_key_is_traded_for_a_cookie_of_the_tunnels_port():
    headers = dict(sent("GET", "/?key=secret", host="127.0.0.1:9")["headers"])
    assert headers[b"location"] == b"/"
    assert {b"semchange-9=secret", b"HttpOnly", b"SameSite=lax"} < set(headers[b"set-cookie"].split(b"; "))


@pytest.mark.slow
def test_the_browser_is_led_in_by_a_private_file(tmp_path, monkeypatch, page):
    monkeypatch.setattr(guard.webbrowser, "open", (opened := queue.Queue()).put)
    with explorer(write_project(tmp_path)) as (address, _):
        assert page.goto(address).status == 403
        with guard.opened_in_browser(f"{address}/?key={address.key}"):
            path = guard.Path(url2pathname(urlsplit(given := opened.get(timeout=10)).path))
            assert address.key not in given
            assert os.name == "nt" or path.parent.stat().st_mode & 0o077 == 0
            page.goto(given, wait_until="commit")
            page.get_by_label("A word, phrase or query").wait_for()
        assert (page.url, path.exists()) == (f"{address}/", False)
