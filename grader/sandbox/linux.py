"""All that only Linux can do: confining a process, and watching one from outside."""

import ctypes
import errno
import fcntl
import itertools
import os
import resource
import signal
import socket
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import py_landlock as landlock
from py_landlock.abi import get_supported_fs, get_supported_scope

from .visibility import Access, Unconfinable

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_AS_A_TREE = 2  # the kernel takes in such a filter in less than half the time
_CLONE_THREAD = 0x10000
_SOCKET_TYPE = 0xF  # the bits of a socket's type that are not flags
_RESOLVE_UNIX = 1 << 16  # Landlock's right to connect to a Unix socket by its path
_FIRST_USER = 61000  # ids that no distribution gives to an account

# Every other system call fails. So do those that a later kernel adds.
_HARMLESS_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    fdatasync stat fstat lstat newfstatat statx fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 mmap munmap mremap mprotect brk mbind futex rseq set_robust_list
    set_tid_address rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit poll ppoll select
    pselect6 sched_yield sched_getaffinity getcpu getpid gettid getppid getuid geteuid getgid
    getegid getrandom uname sysinfo exit exit_group epoll_create1 epoll_ctl epoll_wait epoll_pwait
"""
_MADVICE = (0, 1, 2, 3, 4, 8, 14, 15, 16, 17, 102, 103)  # advice on a process's own memory
_libc = ctypes.CDLL(None, use_errno=True)


class Jail:
    """The confinement of a child on Linux.

    It is built once, in the fork server. Each child enters it before any student's code runs.

    Landlock guards the files. Where it is missing, root gives each child a user of its own, and
    file permissions guard them. seccomp stops the rest, chmod and utime included.
    """

    def __init__(self, access: Access, scratch: Path) -> None:
        self._scratch = scratch
        self._users = itertools.cycle(range(_FIRST_USER, _FIRST_USER + 4000))
        self._user = 0
        self._ruleset: int | None = None
        try:
            self._ruleset = _build_ruleset(access, may_execute=False)
        except Unconfinable:
            if os.geteuid() != 0:
                raise
        try:
            self._filter = _build_filter()
        except (OSError, RuntimeError) as error:
            raise Unconfinable(f"seccomp needs the libseccomp library ({error})") from error

    def prepare(self) -> None:
        """Make ready for the next child."""
        if self._ruleset is None:
            self._user = next(self._users)
            os.chmod(self._scratch.parent, 0o711)
            for path in (self._scratch.parent / "data", *self._scratch.parent.glob("data/**/*")):
                path.chmod(0o755)
            for path in (self._scratch, *self._scratch.rglob("*")):
                os.lchown(path, self._user, self._user)

    def enter(self) -> None:
        """Confine this process, for good."""
        if self._ruleset is not None:
            _restrict(self._ruleset)
        else:
            os.setgroups([])
            os.setgid(self._user)
            os.setuid(self._user)
            die_with_parent()  # a change of user clears it
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        program = _FilterProgram(len(self._filter) // 8, self._filter)
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


@contextmanager
def kernel_confinement(access: Access, network: bool) -> Iterator[Callable[[], None]]:
    """Yield a function that holds its process, and all that it starts, to `access`."""
    ruleset = _build_ruleset(access, may_execute=True, services=network)
    try:
        without_network = None if network else _network_filter()

        def enter() -> None:
            _restrict(ruleset)
            if without_network:
                without_network.load()

        yield enter
    finally:
        os.close(ruleset)


def _network_filter() -> Any:
    """Return a seccomp filter under which a process can make no socket that leaves this machine."""
    try:
        import pyseccomp as seccomp
    except (OSError, RuntimeError) as error:
        raise Unconfinable(f"seccomp needs the libseccomp library ({error})") from error
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    unreachable = seccomp.ERRNO(errno.ENETUNREACH)
    # ZeroMQ aborts unless it can list the interfaces, for which it asks the kernel over netlink.
    for family in set(range(socket.AF_NETLINK)) - {socket.AF_UNIX}:
        rules.add_rule(unreachable, "socket", seccomp.Arg(0, seccomp.EQ, family))
    rules.add_rule(unreachable, "socket", seccomp.Arg(0, seccomp.GT, socket.AF_NETLINK))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "io_uring_setup")  # which makes sockets too
    return rules


def _restrict(ruleset: Any) -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def _build_ruleset(access: Access, may_execute: bool, services: bool = True) -> int:
    """Without `services`, others' Unix sockets are closed too, as far as this Landlock can."""
    try:
        version = landlock.get_abi_version()
        handled = get_supported_fs(version)
        attributes = landlock.RulesetAttr(handled_access_fs=handled)
        if not services:
            attributes.scoped = get_supported_scope(version)
            attributes.handled_access_fs |= _RESOLVE_UNIX if version >= 9 else 0
        ruleset = landlock.create_ruleset(attributes)
    except landlock.LandlockError as error:
        raise Unconfinable(f"Landlock is not available ({error})") from error
    may = landlock.AccessFs
    on_files = may.READ_FILE | may.WRITE_FILE | may.TRUNCATE | may.EXECUTE | may.IOCTL_DEV
    reading = may.READ_FILE | may.EXECUTE * may_execute
    rules = [(path, may.READ_DIR | reading * whole) for path, whole in _expanded(access)]
    rules += [(path, handled & ~(may.MAKE_BLOCK | may.MAKE_CHAR)) for path in access.writable]
    for path, rights in rules:
        with suppress(FileNotFoundError, PermissionError):  # it has just gone, or is not ours
            rights &= handled if path.is_dir() else handled & on_files
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights, descriptor))
            os.close(descriptor)
    return ruleset


def _expanded(access: Access) -> Iterator[tuple[Path, bool]]:
    """Yield paths, each with whether all beneath it may be read, or may only be listed.

    Landlock can only allow. So a folder with something closed inside is not allowed whole: it may
    be listed, and its other children are allowed one by one.
    """
    above = {parent for path in access.closed for parent in path.parents}
    waiting = list(access.readable)
    while waiting:
        if (path := waiting.pop()) not in access.closed:
            yield path, path not in above
            if path in above:
                with suppress(PermissionError):
                    # A link needs no rule: what it points to is judged by its own place.
                    others = set(path.iterdir()) - access.readable
                    waiting += [child for child in others if not child.is_symlink()]


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _build_filter() -> bytes:
    """Return the compiled filter, so that a child has only to load it."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # before version 2.5, libseccomp can only make a chain
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, _AS_A_TREE)

    def add(call: str, *conditions: Any, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) >= 0:  # this architecture has it
            rules.add_rule(action, call, *conditions)

    for call in _HARMLESS_CALLS.split():
        add(call)
    for call, flags in (("open", 1), ("openat", 2)):
        # Before its version 3, Landlock lets a file that may be read be truncated as it is opened.
        add(call, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(call, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    locks = fcntl.F_GETLK, fcntl.F_SETLK  # SQLite opens nothing without these
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC, *locks):
        add("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        add("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    # asyncio's loop needs a pair of streams, which can reach nothing but each other.
    is_stream = seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    add("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), is_stream)
    add("recvfrom")
    add("sendto", seccomp.Arg(4, seccomp.EQ, 0))  # with no address, this is `write`
    for advice in _MADVICE:
        add("madvise", seccomp.Arg(2, seccomp.EQ, advice))
    add("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # reading only
    # Threads, but no processes. A filter cannot see clone3's flags, so libc must fall back.
    add("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    reading, writing = os.pipe()
    with open(reading, "rb") as source:
        with open(writing, "wb") as sink:
            rules.export_bpf(sink)
        return source.read()


def _prctl(option: int, *values: int) -> None:
    padded = [ctypes.c_ulong(value) for value in (*values, 0, 0, 0)[:4]]
    if _libc.prctl(option, *padded):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def die_with_parent() -> None:
    """Have the kernel end this process when its parent ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def address_space() -> int:
    """Return the bytes that this process has mapped."""
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def peak_address_space(pid: int) -> int:
    """Return the most bytes that a process has had mapped, or 0 where the kernel does not say."""
    with suppress(OSError, ValueError):
        words = Path(f"/proc/{pid}/status").read_text().split()
        return 1024 * int(words[words.index("VmPeak:") + 1])
    return 0


def cpu_seconds(pid: int) -> float:
    """Return a process's CPU clock. While the process runs, this lags by up to a timer tick."""
    clock = ctypes.c_int()
    if error := _libc.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def exact_cpu_seconds(child: int) -> float:
    """Return the CPU clock of a child of this process, read while the child is stopped."""
    os.kill(child, signal.SIGSTOP)
    os.waitid(os.P_PID, child, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    seconds = cpu_seconds(child)
    os.kill(child, signal.SIGCONT)
    return seconds


def thread_states(pid: int) -> list[str]:
    """Return a letter for each thread. "R" is running, or waiting for a core."""
    states = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # it has just ended
            states.append((thread / "stat").read_text().rpartition(")")[2].split()[0])
    return states


def bytes_written(pid: int) -> int:
    """Return how much a process has written, or 0 where the kernel does not count."""
    with suppress(OSError, ValueError):
        words = Path(f"/proc/{pid}/io").read_text().split()
        return int(words[words.index("wchar:") + 1])
    return 0
