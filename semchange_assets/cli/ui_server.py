"""The process behind `semchange ui`. Its input gives the port and the key, and it ends when that closes."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn

from semchange_assets.defs.server import dagster_services
from semchange_assets.explorer.guard import LOOPBACK, Guard


def main() -> None:
    port, key = sys.stdin.readline().split()
    with dagster_services(Path.cwd()) as (application, daemon):
        server = uvicorn.Server(
            uvicorn.Config(
                Guard(application, key), LOOPBACK, int(port), log_level="warning", timeout_graceful_shutdown=2
            )
        )
        parent = Thread(target=os.read, args=[sys.stdin.fileno(), 1], daemon=True)
        serving = Thread(target=server.run)
        parent.start()
        serving.start()
        try:
            while parent.is_alive() and serving.is_alive() and daemon.poll() is None:
                time.sleep(0.5)
        finally:
            server.should_exit = True
            serving.join()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
