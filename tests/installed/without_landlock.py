"""Run a command as on a kernel that has no Landlock: `python without_landlock.py COMMAND...`."""

import errno
import os
import sys

import pyseccomp

LANDLOCK_CREATE_RULESET = 444

if __name__ == "__main__":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), LANDLOCK_CREATE_RULESET)
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
