"""The site and the course that `course.toml` names, and the token that opens them."""

import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from ...course import Course
from ...errors import CourseError, UsageError, unknown
from ...gradebook import Work
from ..systems import offering, part_of
from ..titles import BY_WORK, given_title, how_to_name, titled
from .remote import Activity, Connection, SiteError

TOKEN_VARIABLE = "NUMGRADE_TOKEN"
TIMEOUT_SECONDS = 120
_KEYRING_SERVICE = "numgrade"
_ADDRESS = re.compile(r"https?://(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?(/[\w/~%-]*)?")
_SETTINGS = ("site", "course", "timeout", *BY_WORK)


@dataclass(frozen=True)
class LmsSite:
    """Where the course is. `url` has no slash at its end."""

    system: str
    url: str
    course: int
    timeout: float
    token: str = field(default="", repr=False)

    @property
    def title(self) -> str:
        return self.system.title()

    @property
    def how_to_give_token(self) -> str:
        return (
            f"Put it in the environment variable {TOKEN_VARIABLE}, or store it with "
            f"`keyring set {_KEYRING_SERVICE} {self.url}`."
        )


def site_title(course: Course) -> str | None:
    """Return the name of the LMS whose site `course.toml` names, if it names one."""
    return next((system.title() for system in _named_systems(course)), None)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def connect(course: Course) -> Iterator[tuple[LmsSite, Connection]]:
    from .session import SiteSession  # requests is slow to import

    site = _read_site(course)
    with SiteSession(site) as session:
        yield site, part_of(site.system, "api").connection(site, session)


def find_activity(course: Course, site: LmsSite, connection: Connection, work: Work) -> Activity:
    """Return the LMS's place for this work, or list those that it could be."""
    titles = {activity: activity.title for activity in connection.activities()}
    given = given_title(course, site.system, work)
    by_id = [activity for activity in titles if given == f"#{activity.id}"]
    found = by_id or titled(course, site.system, work, titles)
    if len(found) == 1:
        return found[0]
    count = "More than one" if found else "No"
    listed = "".join(f"\n  #{activity.id}  {activity.title}" for activity in found or titles)
    advice = f" {connection.NO_PLACE_FOR_QUIZ}" if work.kind == "quiz" and not found else ""
    raise UsageError(
        f"{count} assignment in {site.title} is called {given or work.name}.{advice} "
        f'To choose one, {how_to_name(site.system, work)} Its number also serves, as "#12".{listed}'
    )


def _named_systems(course: Course) -> list[str]:
    sections = {system: course.settings.get(system) for system in offering("api")}
    tables = {system: own for system, own in sections.items() if isinstance(own, dict)}
    return [system for system, own in tables.items() if own.keys() - BY_WORK]


def _read_site(course: Course) -> LmsSite:
    systems = _named_systems(course)
    if len(systems) != 1:
        sections = " or ".join(f"[{system}]" for system in offering("api"))
        raise UsageError(
            f"course.toml must name one site, under {sections}, as in:\n"
            f'  [{offering("api")[-1]}]\n  site = "https://lms.example.edu"\n  course = 42'
        )
    settings, where = course.settings[systems[0]], f"course.toml, [{systems[0]}]"
    if "token" in settings:
        raise CourseError(f"{where}: a course is shared, so delete its token and make a new one.")
    if strange := settings.keys() - set(_SETTINGS):
        raise CourseError(f"{where}: {unknown('setting', min(strange), _SETTINGS)}")
    url, number = str(settings.get("site", "")).strip().rstrip("/"), str(settings.get("course", ""))
    if not _ADDRESS.fullmatch(url):
        raise CourseError(f'{where}: site must be its front page, as in "https://lms.example.edu".')
    if not (url.startswith("https:") or is_loopback(url)):
        raise CourseError(f"{where}: site must begin with https://, or the token would be exposed.")
    if not number.isdecimal():
        raise CourseError(f"{where}: course must be the number in the address of its page.")
    timeout = settings.get("timeout", TIMEOUT_SECONDS)
    if type(timeout) not in (int, float) or not 0 < timeout <= 3600:
        raise CourseError(f"{where}: timeout must be a number of seconds, up to 3,600.")
    site = LmsSite(systems[0], url, int(number), timeout)
    return replace(site, token=_token(site))


def _token(site: LmsSite) -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or _from_keyring(site.url).strip()
    if not token:
        raise SiteError(f"There is no token for {site.url}. {site.how_to_give_token}")
    if not re.fullmatch(r"[\w~.=+/-]{8,}", token, re.ASCII):
        raise SiteError(
            f"The token is too short, or holds spaces or quotes. {site.how_to_give_token}"
        )
    return token


def _from_keyring(url: str) -> str:
    import keyring
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(_KEYRING_SERVICE, url) or ""
    except KeyringError:  # as on a server, which has none
        return ""
