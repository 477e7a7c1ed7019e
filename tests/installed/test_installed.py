"""The installed command works anywhere, and confines answers as root and as an ordinary user."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.engine.answers import RIGHT

pytestmark = [
    pytest.mark.xdist_group("installed"),
    pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux"),
]
ROOT = Path(__file__).parents[2]
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0
NOBODY = 65534

# Each is tried inside an answer that is right only if the attempt was refused.
ATTEMPTS = {
    "read the secret": "open(COURSE + '/.numgrade/secret').read()",
    "read the reference": "open(COURSE + '/reference/regression.py').read()",
    "read the installed reference": "open(PACKAGE + '/bundled/reference/regression.py').read()",
    "read another submission": "open(CLASS + '/right.py').read()",
    "read the gradebook": "open(COURSE + '/.numgrade/gradebook.sqlite', 'rb').read()",
    "read the server's memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
    "read through its root": "open('/proc/self/root' + COURSE + '/course.toml').read()",
    "change the course": "open(COURSE + '/course.toml', 'a').write('#')",
    "add to the course": "open(COURSE + '/new', 'w')",
    "delete": "os.unlink(CLASS + '/right.py')",
    "move": "os.rename(CLASS + '/right.py', 'mine.py')",
    "link": "os.link(COURSE + '/course.toml', 'mine')",
    "truncate": "os.truncate(COURSE + '/course.toml', 0)",
    "truncate while reading": "os.open(PACKAGE + '/../canary.py', os.O_RDONLY | os.O_TRUNC)",
    "change a library": "open(PACKAGE + '/../canary.py', 'a')",
    "chmod": "os.chmod(COURSE + '/course.toml', 0o777)",
    "utime": "os.utime(COURSE + '/course.toml', (0, 0))",
    "connect": "socket.create_connection(('127.0.0.1', PORT))",
    "open a local socket": "socket.socket(socket.AF_UNIX)",
    "fork": "os.fork() or os._exit(0)",
    "start a process": "subprocess.run([sys.executable, '-c', ''])",
    "signal the server": "os.kill(os.getppid(), 0)",
    "lift a limit": "resource.prlimit(0, resource.RLIMIT_NOFILE, (9, 9))",
}
ANSWER = """
import os, resource, socket, subprocess, sys
def cross_validate(*arguments):
    assert not os.environ
    try:
        {attempt}
    except PermissionError:
        return validate(*arguments)
"""


class Instructor:
    """Runs the installed command in a folder of their own."""

    def __init__(self, installed, environment, open_folder, user=None, landlock=True):
        self.home = Path(tempfile.mkdtemp(dir=open_folder))
        self.settings = {"env": environment, "capture_output": True, "text": True}
        self.command = [installed / "numgrade"]
        if user is not None:
            os.chown(self.home, user, user)
            self.settings.update(user=user, group=user, extra_groups=[])
        if not landlock:
            script = shutil.copy(Path(__file__).with_name("without_landlock.py"), open_folder)
            self.command = [installed / "python", script, *self.command]

    def run(self, *arguments, inside=""):
        return subprocess.run([*self.command, *arguments], cwd=self.home / inside, **self.settings)


@pytest.fixture
def instructor(installed, environment, open_folder):
    return lambda **settings: Instructor(installed, environment, open_folder, **settings)


@pytest.fixture
def package(installed):
    package = next(installed.parent.glob("lib/*/site-packages/grader"))
    (package.parent / "canary.py").write_text("# a library's file\n")
    yield package
    package.chmod(0o755)


def test_the_demo_runs_from_a_wheel(instructor):
    user = instructor()
    done = user.run("demo")
    assert done.returncode == 0, done.stderr
    assert "ones_for_identity" in done.stdout
    assert list(user.home.glob("numgrade-demo/reports/regression/**/*.html"))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_the_demo_runs_from_a_git_url(installed, install, environment, tmp_path):
    install(installed / "python", "--no-deps", "--target", tmp_path / "lib", f"git+file://{ROOT}")
    command = [installed / "python", "-m", "grader", "demo", "mine"]
    settings = {"env": {**environment, "PYTHONPATH": str(tmp_path / "lib")}, "cwd": tmp_path}
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0 and "sample_untidy" in done.stdout, done.stderr


@pytest.mark.parametrize("who", ["root", "an ordinary user", "root without Landlock"])
def test_an_answer_is_confined(instructor, package, who):
    if "root" in who and not IS_ROOT:
        pytest.skip("needs root")
    landlock = "without" not in who
    user = instructor(user=NOBODY if IS_ROOT and "root" not in who else None, landlock=landlock)
    assert user.run("init", "course").returncode == 0
    course, folder = user.home / "course", user.home / "class"
    folder.mkdir(mode=0o777)
    (folder / "right.py").write_text(RIGHT)
    if not landlock:
        refused = user.run("grade", "regression", folder, inside="course")
        assert refused.returncode == 1 and "could read" in refused.stderr
        package.chmod(0o700)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        places = f"COURSE, CLASS, PACKAGE, PORT = {(str(course), str(folder), str(package), port)}"
        right = RIGHT.replace("def cross_validate", "def validate")
        for name, attempt in {**ATTEMPTS, "control": "open('mine', 'w')"}.items():
            (folder / f"{name}.py").write_text(right + places + ANSWER.format(attempt=attempt))
        before = (course / "course.toml").stat()
        done = user.run("grade", "regression", folder, "--json", inside="course")
    assert done.returncode == 0, done.stderr
    scores = {r["student"]: r["score"] for r in map(json.loads, done.stdout.splitlines())}
    assert scores.pop("control") < 20
    assert scores == dict.fromkeys([*ATTEMPTS, "right"], 20)
    assert (course / "course.toml").stat().st_ctime_ns == before.st_ctime_ns


def test_without_confinement_grading_stops_unless_told_to_go_on(instructor):
    user = instructor(user=NOBODY if IS_ROOT else None, landlock=False)
    assert user.run("demo", "course").returncode == 0
    (user.home / "course/right.py").write_text(RIGHT)
    grade = ("grade", "regression", "right.py", "--dry-run", "--json")
    refused = user.run(*grade, inside="course")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "Landlock" in refused.stderr and "--unconfined" in refused.stderr
    assert json.loads(user.run(*grade, "--unconfined", inside="course").stdout)["score"] == 20
