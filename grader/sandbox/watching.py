"""The grader's handle on one child: it sends requests, watches the child, and trusts no reply."""

import os
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, get_args

from .. import limits
from ..judging import codec
from ..judging.calls import Run
from ..judging.clocks import clock_step
from ..judging.faults import Fault, FaultKind, Stopped
from ..judging.text import printable
from . import channel, child
from .client import ForkServer, SandboxFailure

if sys.platform == "linux":
    from . import linux

_TICK_SECONDS = 0.05
_SLACK_SECONDS = 10.0  # the child times itself; the watch is for one that does not
_GRACE_TICKS = 4  # for a child that was woken to say where it slept
# JSON spells a value in up to six times the bytes that the child counted for it.
_REPLY_BYTES = 6 * limits.VALUE_BYTES
_INTERFERED = Fault("crash", text="it wrote to the grader's channel")


class Child:
    """One forked process. If it is to run a `student`'s code, it is confined.

    `on_notice` hears of each statement that the child begins or ends: see `child.notify`.
    """

    def __init__(
        self, server: ForkServer, student: bool, modules: Sequence[str] = (), memory: int = 0
    ) -> None:
        self._server = server
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._pid = server.ask("spawn", student, modules, memory, descriptors=[theirs.fileno()])
        self._socket.setblocking(False)
        self._own_clock = 0.0
        self._received, self._poller = bytearray(), select.poll()
        self._unsent = b""
        self.alive = True
        self.on_notice: Callable[[str, int], None] | None = None

    def ask(self, request: bytes, seconds: float, asleep: float = limits.ASLEEP_SECONDS) -> Any:
        """Return the reply to `request`, or raise `Stopped`.

        It should take under `seconds` of CPU time, and sleep for under `asleep` seconds.
        """
        earlier, self._unsent = self._unsent, b""
        watch = _Watch(self._pid, seconds + limits.LOADING_SECONDS * bool(earlier), asleep)
        try:
            self._send(earlier + request if earlier else request, watch)
            while True:
                match codec.decode(self._receive(watch)):
                    case (result, float(self_reported)) if not self._received:
                        self._own_clock = self_reported
                        return result
                    case (str(event), int(index)) if self.on_notice:
                        self.on_notice(event, index)
                        watch.next_statement()
                    case _:
                        raise Stopped(_INTERFERED)
        except codec.Garbled:
            self.close()
            raise Stopped(_INTERFERED) from None
        except (EOFError, ConnectionError):
            raise Stopped(self._cause_of_death()) from None
        except (Stopped, SandboxFailure):
            self.close()
            raise

    def send_later(self, request: bytes) -> None:
        """Have a request that gets no reply go with the next one, which saves a round trip."""
        self._unsent += request

    def run(self, request: bytes, seconds: float) -> Run:
        """Return the outcomes of a call. After a fatal fault the child is gone."""
        try:
            run = _as_run(self.ask(request, seconds))
        except Stopped as stopped:
            run = Run([stopped.fault])
        if run.fatal and self.alive and _has_written_too_much(self._pid):
            run = Run([Fault("disk")])  # a loop that writes was stopped before the watch had looked
        if run.fatal:
            self.close()
        return run

    def timed_run(self, request: bytes, seconds: float) -> tuple[Run, float]:
        """Return the outcomes of a call, and the CPU time that it took, transfer included."""
        if sys.platform != "linux":  # only the child can read its clock
            before = self._own_clock
            return self.run(request, seconds), self._own_clock - before
        before = linux.cpu_seconds(self._pid)
        run = self.run(request, seconds)
        return run, self._clock_now() - before if self.alive else seconds

    def peak_memory(self) -> int:
        """Return the most bytes that it has had mapped, or 0 if that is not known."""
        return linux.peak_address_space(self._pid) if sys.platform == "linux" and self.alive else 0

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._socket.close()
            with suppress(SandboxFailure):
                self._server.tell("discard", self._pid)

    def _clock_now(self) -> float:
        # Stopping the child makes only a fine clock more exact, and gVisor may never resume it.
        if clock_step():
            return linux.cpu_seconds(self._pid)
        return float(self._server.ask("clock", self._pid))

    def _send(self, request: bytes, watch: "_Watch") -> None:
        unsent = memoryview(request)
        while True:
            with suppress(BlockingIOError):
                unsent = unsent[self._socket.send(unsent) :]
            if not unsent:
                return
            self._wait(select.POLLOUT, watch)

    def _receive(self, watch: "_Watch") -> bytearray:
        self._fill(channel.LENGTH.size, watch)
        if (size := channel.LENGTH.unpack_from(self._received)[0]) > _REPLY_BYTES:
            raise Stopped(_INTERFERED)
        self._fill(end := channel.LENGTH.size + size, watch)
        message, self._received = self._received[channel.LENGTH.size : end], self._received[end:]
        return message

    def _fill(self, size: int, watch: "_Watch") -> None:
        while len(self._received) < size:
            if self._wait(select.POLLIN, watch):
                if not (received := self._socket.recv(1 << 16)):
                    raise EOFError
                self._received += received

    def _wait(self, event: int, watch: "_Watch") -> bool:
        self._poller.register(self._socket, event)
        is_ready = bool(self._poller.poll(1000 * _TICK_SECONDS))
        watch.look()
        return is_ready

    def _cause_of_death(self) -> Fault:
        self.alive = False
        self._socket.close()
        status = self._server.ask("end", self._pid)
        if status == child.OUT_OF_MEMORY:
            return Fault("memory")
        if status == -signal.SIGVTALRM:
            return Fault("time")
        if status == -signal.SIGKILL and self._server.confined:
            # A confined child can send no signal, so this came from outside.
            raise SandboxFailure(
                "The process was killed from outside. Is the machine out of memory?"
            )
        if status < 0:
            name = signal.Signals(-status).name if -status in iter(signal.Signals) else -status
            return Fault("crash", text=f"signal {name}: {signal.strsignal(-status)}")
        return Fault("crash", text=f"exit status {status}")


class _Watch:
    """Looks at a busy child once a tick, and raises `Stopped` when it passes a limit."""

    def __init__(self, pid: int, seconds: float, asleep: float) -> None:
        self._pid, self._allowed = pid, asleep
        self._seconds = seconds + _SLACK_SECONDS
        self._next = time.monotonic() + _TICK_SECONDS
        self._start: float | None = None
        self._asleep = self._asleep_before = self._wakes = 0

    def next_statement(self) -> None:
        """Each top-level statement may sleep. After two have overslept, the rest get a moment."""
        self._asleep, self._asleep_before = 0, self._asleep_before + self._asleep
        if self._wakes >= 2:
            self._allowed = min(self._allowed, limits.ASLEEP_SECONDS / 10)

    def look(self) -> None:
        if time.monotonic() < self._next:
            return
        self._next = time.monotonic() + _TICK_SECONDS
        allowed = self._allowed
        if sys.platform == "linux":
            # Only ticks at which it is seen asleep count, so a busy machine is not a hang.
            with suppress(FileNotFoundError, ProcessLookupError):
                self._asleep += self._inspect()
        else:
            self._asleep += 1
            allowed += self._seconds
        if self._asleep_before * _TICK_SECONDS > self._seconds:
            raise Stopped(Fault("asleep"), overdue=True)
        overdue = self._asleep - round(allowed / _TICK_SECONDS)
        if overdue > _GRACE_TICKS:
            raise Stopped(Fault("asleep"))
        if overdue == 0:
            self._asleep, self._wakes = self._asleep + 1, self._wakes + 1
            os.kill(self._pid, child.WAKE)

    def _inspect(self) -> bool:
        clock, states = linux.cpu_seconds(self._pid), linux.thread_states(self._pid)
        if "T" in states:  # it can neither run nor be woken, so its silence says nothing
            raise SandboxFailure("The process was suspended by a signal before it could answer.")
        self._start = clock if self._start is None else self._start
        if clock - self._start > self._seconds:
            raise Stopped(Fault("time"), overdue=True)
        if len(states) > limits.THREADS:
            raise Stopped(Fault("threads"))
        if _has_written_too_much(self._pid):
            raise Stopped(Fault("disk"))
        return not {"R", "D"} & set(states)


def _has_written_too_much(pid: int) -> bool:
    return sys.platform == "linux" and linux.bytes_written(pid) > limits.WRITTEN_BYTES


def _as_run(reply: Any) -> Run:
    match reply:
        case tuple((list(outcomes), list(faults))) if len(outcomes) > 1:
            for fault in faults:
                index = fault[0] if isinstance(fault, tuple) and fault else None
                if type(index) is not int or not 0 <= index < len(outcomes):
                    return Run([_INTERFERED])
                outcomes[index] = _as_fault(fault[1:])
            return Run(outcomes[1:], outcomes[0] if isinstance(outcomes[0], Fault) else None)
    return Run([_INTERFERED])


def _as_fault(fields: tuple[Any, ...]) -> Fault:
    match fields:
        case (str(kind), str(name), str(text), tuple(frames), tuple(classes)):
            lines = all(type(f) is tuple and list(map(type, f)) == [int, int] for f in frames)
            # Only this side may say that the child crashed, since those words are shown as ours.
            if lines and kind in get_args(FaultKind) and kind != "crash":
                name, text = printable(name[:100]), printable(text[:500])
                classes = tuple(cls for cls in classes if isinstance(cls, str))
                return Fault(kind, name, text, frames[:5], classes)  # type: ignore[arg-type]
    return _INTERFERED
