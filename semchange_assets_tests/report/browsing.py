from contextlib import contextmanager

from playwright.sync_api import expect


@contextmanager
def opened(page, root):
    """Fails on any console error, dialog or request."""
    faults, address = [], (root / "data" / "report" / "index.html").as_uri()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request",
        lambda request: (
            request.url.endswith("/index.html")
            or request.url.startswith("blob:")
            or faults.append(request.url)
        ),
    )
    expect.set_options(timeout=60_000)
    page.goto(address)
    expect(page.locator("body")).to_have_attribute("data-drawn", "all")
    yield page.locator("#lines")
    assert faults == []
