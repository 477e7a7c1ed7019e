"""Who may use the server: whoever has a link.

A link's token is the first part of every address. So no cookie is needed, which a browser would
also send to every other program that listens on this machine.
"""

import json
import os
import secrets
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from werkzeug.wrappers import Response

from ..course import Course
from ..course.course import stored_json, write_atomically
from ..errors import UsageError

FORMAT = 1
LONGEST_MARKER = 60  # characters in a name
VISITOR = "numgrade.visitor"  # where the gate puts them in the request's environment
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


@dataclass(frozen=True)
class Visitor:
    """The instructor, whose `name` is None, or a marker, who may only mark."""

    name: str | None
    token: str


class Links:
    """The course's links. They outlast the server, so that an open page can go on after a crash."""

    def __init__(self, course: Course) -> None:
        course.ensure_secret()
        self._path = course.private / "links.json"
        self._writing = threading.Lock()
        if not self._path.exists():
            self._save([Visitor(None, _new_token())])

    def visitors(self) -> list[Visitor]:
        """Return the instructor, and then the markers. Without the file, no link works."""
        if not self._path.exists():
            return []
        with stored_json(self._path, FORMAT, "Delete it, and hand out new links.") as stored:
            return [Visitor(name, token) for name, token in stored["links"]]

    def visitor_at(self, path: str) -> Visitor | None:
        """Return whose link an address begins with."""
        token = path.removeprefix("/").partition("/")[0].encode(errors="replace")
        found = (v for v in self.visitors() if secrets.compare_digest(v.token.encode(), token))
        return next(found, None)

    def add(self, name: str) -> None:
        """Give a marker a link of their own."""
        if not 0 < len(name) <= LONGEST_MARKER or not name.isprintable():
            raise UsageError(f"A marker needs a name of at most {LONGEST_MARKER} characters.")
        with self._writing:
            visitors = self.visitors()
            if any(visitor.name == name for visitor in visitors):
                raise UsageError(f"{name} has a link already.")
            self._save([*visitors, Visitor(name, _new_token())])

    def withdraw(self, name: str) -> None:
        with self._writing:
            self._save([visitor for visitor in self.visitors() if visitor.name != name])

    def _save(self, visitors: list[Visitor]) -> None:
        links = [[visitor.name, visitor.token] for visitor in visitors]
        write_atomically(self._path, json.dumps({"format": FORMAT, "links": links}).encode())
        os.chmod(self._path, 0o600)


class Gate:
    """Lets a request reach `application` only by a link, and a change only from our own pages.

    `public_url` is the address of a proxy in front of the server, if there is one.
    """

    def __init__(self, application: Application, links: Links, public_url: str | None) -> None:
        self._application, self._links, self._public_url = application, links, public_url

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        token, _, rest = path.removeprefix("/").partition("/")
        visitor = self._links.visitor_at(path)
        if refusal := self._refusal(environ, visitor):
            return Response(refusal + "\n", 403, mimetype="text/plain")(environ, start_response)
        environ |= {VISITOR: visitor, "SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}
        return self._application(environ, start_response)

    def _refusal(self, environ: dict[str, Any], visitor: Visitor | None) -> str | None:
        host = environ.get("HTTP_HOST", "").lower()
        name, _, port = host.rpartition(":")
        is_local = (name if port.isdigit() else host) in _LOOPBACK  # SSH may forward another port
        if not is_local and not (self._public_url and host == urlsplit(self._public_url).netloc):
            return "This server is not known by that name. Behind a proxy, start it with --url."
        if visitor is None:
            return (
                "This link is incomplete or withdrawn. Use the one that `numgrade serve` printed."
            )
        origins = [f"http://{host}"] * is_local + [self._public_url or "no other"]
        is_change = environ["REQUEST_METHOD"] not in ("GET", "HEAD")
        if is_change and environ.get("HTTP_ORIGIN") not in origins:
            return "A change must come from one of this server's own pages."
        return None


def origin_of(url: str) -> str:
    """Return a proxy's address as browsers write it, or refuse one that would expose the links."""
    try:
        parts = urlsplit(url.lower())
        is_plain = parts.hostname and parts.port != 0 and not (parts.username or parts.query)
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme != "https" or parts.path.strip("/"):
        raise UsageError("--url must be like https://marks.example.edu, with no path after it.")
    return f"https://{parts.netloc.removesuffix(':443')}"


def _new_token() -> str:
    return secrets.token_hex(16)
