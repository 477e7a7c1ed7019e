"""numgrade as users have it: built into a wheel, and installed outside the checkout."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.pythons import for_any_user

ROOT = Path(__file__).parents[2]


def _python_for_everyone(folder):
    """Return a new environment's Python, which any user can run."""
    python = Path(sys._base_executable).resolve()
    python = for_any_user(python, Path(sys.base_prefix), folder / "base")
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "env"], check=True)
    return folder / "env/bin/python"


@pytest.fixture(scope="session")
def open_folder():
    """A temporary folder that other users can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def install():
    def run(python, *arguments):
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        subprocess.run([*pip, "--no-compile", *arguments], check=True, umask=0o022)

    return run


@pytest.fixture(scope="session")
def installed(open_folder, install):
    """The `bin` folder of an environment that has the wheel and its dependencies alone."""
    build = [sys.executable, "-m", "build", "--outdir", open_folder / "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    python = _python_for_everyone(open_folder)
    install(python, *open_folder.glob("dist/*.whl"))
    return python.parent


@pytest.fixture(scope="session")
def environment(open_folder):
    """The environment for running it."""
    return {**os.environ, "LD_LIBRARY_PATH": str(open_folder / "base/lib"), "HOME": "/nowhere"}
