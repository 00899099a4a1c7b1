import re
import subprocess
from contextlib import contextmanager

from semchange_assets_tests.small_project import command, environment


class Address(str):
    """Without the key, which is its attribute."""


@contextmanager
def explorer(root):
    """Its address and its process."""
    started = command("explore", "--port", 0, "--no-browser")
    with subprocess.Popen(started, env=environment(root), stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            printed = re.search(r"(http://[\d.]+:\d+)/\?key=(\w+)", server.stderr.readline())
            address = Address(printed[1])
            address.key = printed[2]
            yield address, server
        finally:
            server.kill()
        assert "Traceback" not in (said := server.stderr.read()), said


@contextmanager
def watched(page, address):
    """Lets the page in. Fails on any fault of the page's, a dialog, or a request to anywhere else."""
    page.request.get(f"{address}/?key={address.key}")
    faults = []
    page.on(
        "console",
        lambda message: message.type == "error" and "422" not in message.text and faults.append(message.text),
    )
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request",
        lambda request: request.url.removeprefix("blob:").startswith(address) or faults.append(request.url),
    )
    yield
    assert faults == []
