"""The HTTP session through which every request goes: its limits, its retries and its token."""

import time
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, ParamSpec, TypeVar
from urllib.parse import unquote, urlsplit

import requests

from ...limits import MB
from .remote import RequestFailed, SiteError
from .site import LmsSite, is_loopback

REPLY_BYTES = 256 * MB
TRIES = 5
LONGEST_WAIT_SECONDS = 120  # that a site may ask for, before the next try
_FIRST_WAIT_SECONDS = 0.5
_TIMEOUTS_FOR_A_REPLY = 10  # a reply that keeps trickling in is given this many

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class SiteSession(requests.Session):
    """Speaks only HTTPS, lets the token reach only the site, and retries what is safe to retry."""

    def __init__(self, site: LmsSite) -> None:
        super().__init__()
        self.site = site
        self.auth = lambda request: request  # or a password in ~/.netrc would replace the token
        self.trust_env = not is_loopback(site.url)  # a proxy would see plain HTTP

    def request(  # type: ignore[override]
        self,
        method: str,
        url: str,
        *,
        repeatable: bool = False,
        most: int = REPLY_BYTES,
        **rest: Any,
    ) -> requests.Response:
        """Return a whole reply of at most `most` bytes. A GET is always `repeatable`."""
        repeatable = repeatable or method == "GET"
        for tries in range(1, TRIES + 1):
            wait = _FIRST_WAIT_SECONDS * 2 ** (tries - 1)
            try:
                reply = super().request(method, url, stream=True, timeout=self.site.timeout, **rest)
                self._read(reply, most)
            except requests.exceptions.SSLError:
                raise SiteError(
                    f"The certificate of {urlsplit(url).hostname} cannot be checked. If your "
                    "institution signs its own, name its file in REQUESTS_CA_BUNDLE."
                ) from None
            except requests.RequestException as error:  # whose text may hold an address's secrets
                failure = self._describe(url, error)
                if not repeatable:
                    raise RequestFailed(failure) from None
            else:
                is_throttled = _is_throttled(reply)
                if not is_throttled and reply.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
                    return reply
                cause = "limits how much we may ask" if is_throttled else "is failing"
                failure = f"{self.site.title} {cause} (HTTP {reply.status_code})"
                if not (repeatable or is_throttled):
                    raise RequestFailed(failure)
                asked = reply.headers.get("Retry-After", "")
                wait = int(asked) if asked.isdecimal() else wait
            if tries == TRIES or wait > LONGEST_WAIT_SECONDS:
                break
            time.sleep(wait)
        raise SiteError(f"{failure}. What was finished is kept, so run the command again later.")

    def send(self, request: requests.PreparedRequest, **rest: Any) -> requests.Response:
        """Check each request before it leaves, including those that follow a redirect."""
        url, site = request.url or "", self.site
        host = urlsplit(url).netloc.rpartition("@")[2]
        if not (url.startswith("https://") or (is_loopback(url) and is_loopback(site.url))):
            raise SiteError(f"{site.title} sent us to {host} without HTTPS, so we did not go.")
        if not self.is_on_site(url):
            body = request.body or b""
            body = body.decode("latin-1") if isinstance(body, bytes) else str(body)
            if site.token in unquote(" ".join([url, *map(str, request.headers.values()), body])):
                raise SiteError(
                    f"{site.title} sent us to {host}, where the token may not follow. "
                    "If the site has moved, correct its address in course.toml."
                )
        return super().send(request, **rest)

    def is_on_site(self, url: str) -> bool:
        return _origin(url) == _origin(self.site.url)

    def quoted(self, text: object) -> str:
        """Return the site's own words for a message: short, on one line, and without the token."""
        return " ".join(str(text).replace(self.site.token, "[token]").split())[:200]

    def _read(self, reply: requests.Response, most: int) -> None:
        content, started = bytearray(), time.monotonic()
        with reply:
            for chunk in reply.iter_content(64 * 1024):
                content += chunk
                if len(content) > most:
                    raise RequestFailed(f"{self.site.title} sent more than {most:,} bytes")
                if time.monotonic() - started > _TIMEOUTS_FOR_A_REPLY * self.site.timeout:
                    raise requests.Timeout
        reply._content = bytes(content)  # requests has no limit of its own on what it reads

    def _describe(self, url: str, error: requests.RequestException) -> str:
        host = urlsplit(url).netloc.rpartition("@")[2]
        if isinstance(error, requests.Timeout) or "timed out" in str(error):
            return f"{host} did not answer within {self.site.timeout:g} s"
        if isinstance(error, requests.TooManyRedirects):
            return f"{host} redirects without end"
        return f"The connection to {host} failed"


def expecting_its_replies(method: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Turn a reply of an unexpected shape, such as a login page, into a message."""

    @wraps(method)
    def checked(*arguments: Parameters.args, **named: Parameters.kwargs) -> Returned:
        try:
            return method(*arguments, **named)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise SiteError(
                f"The site's reply was not understood ({method.__name__}: {type(error).__name__}). "
                "Check that course.toml has the address at which you log in, and the right LMS."
            ) from None

    return checked


def _is_throttled(reply: requests.Response) -> bool:
    """Older versions of Canvas say so with 403. Either way, the request was not carried out."""
    is_old = reply.status_code == HTTPStatus.FORBIDDEN and b"Rate Limit Exceeded" in reply.content
    return is_old or reply.status_code == HTTPStatus.TOO_MANY_REQUESTS


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
