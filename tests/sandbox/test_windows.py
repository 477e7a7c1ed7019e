"""Commands in a Python that lacks what Windows lacks."""

import subprocess
import sys

from tests.engine.answers import SAMPLES

WITHOUT = """
import os, signal, sys
import concurrent.futures.process, subprocess
del os.fork, os.fchmod, os.geteuid, signal.setitimer, signal.SIGUSR1, signal.SIGPROF, signal.SIGKILL
sys.modules.update(resource=None, fcntl=None, termios=None)
import sysconfig; sysconfig.get_config_vars()
sys.platform = "elsewhere"
from grader.cli import main
main()
"""


def test_grading_names_wsl_and_the_other_commands_work(course, numgrade):
    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT, *map(str, arguments)]
        done = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    refused = run("grade", "regression", SAMPLES / "sample_right.py")
    assert refused.returncode == 1 and "WSL" in refused.stderr
    assert not list(course.private.glob("*.sqlite"))
    numgrade("grade", "regression", SAMPLES / "sample_right.py", cwd=course.root)
    for command in ("report regression", "export", "gradescope regression", "new assignment a"):
        done = run(*command.split())
        assert done.returncode == 0, done.stderr
