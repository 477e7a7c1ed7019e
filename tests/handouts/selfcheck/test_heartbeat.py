"""The self-check ends itself only when it is frozen."""

import subprocess
import sys

LONG_CHECK = """
import threading, time
from grader.handouts.selfcheck import command
from grader.judging.output import silenced

command._FROZEN_SECONDS = 4
threading.Thread(target=command._heartbeat, daemon=True).start()
time.sleep(0.2)
with silenced():
    time.sleep(5)
"""


def test_a_long_check_is_not_taken_for_a_frozen_one():
    done = subprocess.run([sys.executable, "-c", LONG_CHECK], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
