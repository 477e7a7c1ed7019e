"""Calling Moodle's web services, moving files through them, and putting their errors into words."""

import io
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from ..live.remote import RequestFailed, SiteError
from ..live.session import SiteSession
from ..live.site import LmsSite

Json = dict[str, Any]

_TURNED_OFF = (
    "Moodle's web services are turned off, or closed to this token. Ask its administrator to "
    "enable web services for mobile devices, with the REST protocol."
)
NO_RIGHT = "This token's user may not grade in that course. Use the token of one of its teachers."
_FATAL = {
    "accessexception": _TURNED_OFF + " If they are on, the token may have expired.",
    "enablewsdescription": _TURNED_OFF,
    "servicenotavailable": _TURNED_OFF,
    "nopermissions": NO_RIGHT,
    "nopermission": NO_RIGHT,
    "requireloginerror": NO_RIGHT,
    "sitemaintenance": "Moodle is closed for maintenance. Run the command again later.",
    "userisfilteredout": (
        "Moodle keeps a student's deadline from us while your table of submissions has a filter. "
        "In Moodle, open this assignment's submissions, and set Filter to 'No filter'."
    ),
}


class MoodleService:
    """The requests of one token. Moodle reports an error with the status 200."""

    def __init__(self, site: LmsSite, session: SiteSession) -> None:
        self._site, self._session = site, session

    def fetch(self, file: Json) -> io.BytesIO:
        # In the body, the token stays out of the logs of Moodle's web server.
        token, most = {"token": self._site.token}, file["filesize"] + 64 * 1024
        reply = self._session.request(
            "POST", file["fileurl"], data=token, repeatable=True, most=most
        )
        if not reply.ok or len(reply.content) != file["filesize"] or _is_error(reply):
            raise RequestFailed(f"Moodle did not give {file['filename']}, or it has just changed")
        return io.BytesIO(reply.content)

    def upload(self, name: str, content: bytes, area: int = 0, folder: str = "/") -> int:
        """Add a file to a draft area of the teacher's own, or to a new one, and return its id."""
        data = {"itemid": area, "filepath": folder}
        files = {"file_1": (name, content)}
        (stored,) = self._post("upload.php", data | {"token": self._site.token}, not area, files)
        if "error" in stored:
            raise RequestFailed(f"Moodle refused {name}: {self._session.quoted(stored['error'])}")
        return stored["itemid"]

    def call(self, function: str, arguments: Json, repeatable: bool = True) -> Any:
        data = {
            "wstoken": self._site.token,
            "wsfunction": function,
            "moodlewsrestformat": "json",
            # Comments then come exactly as they are stored, and so can go back unchanged.
            "moodlewssettingraw": 1,
            "moodlewssettingfileurl": 0,
        }
        return self._post("rest/server.php", data | dict(_flattened(arguments)), repeatable)

    def _post(self, script: str, data: Json, repeatable: bool, files: Json | None = None) -> Any:
        url = f"{self._site.url}/webservice/{script}"
        reply = self._session.request(
            "POST", url, data=data, files=files, repeatable=repeatable, allow_redirects=False
        )
        is_blank = reply.status_code == HTTPStatus.OK and not reply.content
        if is_blank or reply.status_code == HTTPStatus.FORBIDDEN:
            raise SiteError(_TURNED_OFF)
        if reply.status_code != HTTPStatus.OK:
            raise SiteError(
                f"{self._site.url} does not answer as Moodle does (HTTP {reply.status_code}). "
                "In course.toml, give the address exactly as your browser shows its front page."
            )
        result = reply.json()
        if isinstance(result, dict) and "errorcode" in result:
            raise self._error(result)
        return result

    def _error(self, result: Json) -> SiteError:
        code = result["errorcode"]
        if code == "invalidtoken":
            return SiteError(
                "Moodle does not know this token, or it has expired. Get a new one. "
                + self._site.how_to_give_token
            )
        if code in _FATAL:
            return SiteError(_FATAL[code])
        said = self._session.quoted(result.get("message") or result.get("error") or code)
        return RequestFailed(f"Moodle answered {said!r}")


def _is_error(reply: Any) -> bool:
    """A file that cannot be served comes as an error in JSON, with the status 200."""
    is_file = "Content-Disposition" in reply.headers or reply.history
    return not is_file and reply.content.startswith(b'{"error"')


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Yield nested arguments as PHP reads them: `grades[0][userid]`."""
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flattened(item, f"{name}[{key}]" if name else str(key))
    else:
        yield name, value
