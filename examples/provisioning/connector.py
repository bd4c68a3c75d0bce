"""A service connector to try plans with. It provisions nothing, and prints each task that it is sent.

    python examples/provisioning/connector.py 8080

It listens on the loopback interface, and refuses a task that arrives before one that it depends on is done.
"""

import argparse
import json
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Provision = Callable[[dict[str, Any]], bool]


class Connector(ThreadingHTTPServer):
    """Calls `provision` for each task, which returns whether it succeeded."""

    request_queue_size = 128

    def __init__(self, port: int, provision: Provision) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.provision = provision
        self.done: set[tuple[str, str]] = set()
        self.url = f"http://127.0.0.1:{self.server_port}/"


class Handler(BaseHTTPRequestHandler):
    server: Connector

    def do_POST(self) -> None:
        self.send_response(self.handle_task())
        self.end_headers()

    def handle_task(self) -> HTTPStatus:
        try:
            task = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            own, *needed = [(task["service"], node) for node in [task["node"], *task["depends_on"]]]
        except (ValueError, KeyError, TypeError):
            return HTTPStatus.BAD_REQUEST
        if not self.server.done.issuperset(needed):
            return HTTPStatus.CONFLICT
        if not self.server.provision(task):
            return HTTPStatus.INTERNAL_SERVER_ERROR
        self.server.done.add(own)
        return HTTPStatus.NO_CONTENT

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Tasks are printed instead."""


def show(task: dict[str, Any]) -> bool:
    """Leaves the properties out, since they may hold passwords."""
    print(json.dumps({key: task.get(key) for key in ("action", "node", "type", "context", "pool")}), flush=True)
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("port", type=int, help="0 takes any free one")
    with Connector(parser.parse_args().port, show) as connector:
        print(f"listening on {connector.url}", flush=True)
        connector.serve_forever()
