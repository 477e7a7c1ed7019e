"""Listening on the loopback address."""

import copy
import errno
import logging
import socket
import threading
import webbrowser
from collections.abc import Callable

from waitress import create_server
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from ..course import Course, write_atomically
from ..errors import NumgradeError
from ..gradebook import Gradebook
from ..limits import MB
from .access import Gate, Links, origin_of
from .app import create_app
from .context import ServedCourse

USUAL_PORT = 8642
UPLOAD_BYTES = 4096 * MB
BYTES_WITHOUT_LINK = 100_000  # so few that they stay in memory until the gate refuses them
_THREADS = 8


def serve(
    course: Course,
    announce: Callable[[str], None],
    port: int | None = None,
    public_url: str | None = None,
    unconfined: bool = False,
) -> None:
    """Serve the course until interrupted. `announce` gets the instructor's link once it works."""
    public_url = public_url and origin_of(public_url)
    with Gradebook.open(course):  # a gradebook that cannot be opened is better refused here
        links = Links(course)
    listener = _listen(port)
    local_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    site = ServedCourse(course.root, links, public_url or local_url, unconfined)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short wait is no news
    server = create_server(
        Gate(create_app(site), links, public_url),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=UPLOAD_BYTES,
    )
    server.channel_class = _channel_class(links)
    announce(f"{local_url}/{links.visitors()[0].token}/")
    server.run()


def open_in_browser(course: Course, link: str) -> None:
    """Open `link` through a private file, as other users can read a browser's command line."""
    page = course.private / "open.html"
    write_atomically(page, f'<meta http-equiv="refresh" content="0; url={link}">'.encode())
    threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()


def _channel_class(links: Links) -> type[HTTPChannel]:
    """Return waitress's kind of connection, but one that takes no upload without a link.

    waitress writes a request's whole body to disk before the gate sees its address.
    """

    class Parser(HTTPRequestParser):
        adj: Adjustments

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.body_rcv is not None and not links.visitor_at(self.path):
                self.adj = copy.copy(self.adj)
                self.adj.max_request_body_size = BYTES_WITHOUT_LINK

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


def _listen(port: int | None) -> socket.socket:
    """Without `port`, take the usual one, so that links stay the same; or else any that is free."""
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        if port is None:
            return _listen(0)
        raise NumgradeError(
            f"Port {port} is in use. Choose another, or leave out --port."
        ) from None
