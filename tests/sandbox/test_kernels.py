"""What a process that is confined as a kernel can reach. Each listener is the test's own."""

import socket
import subprocess
import sys

import pytest

from grader.sandbox.kernels import confined_kernel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Landlock")


def runs(code, network):
    with confined_kernel((), (), network) as enter:
        command = [sys.executable, "-I", "-S", "-c", f"from socket import *; {code}"]
        return not subprocess.run(command, preexec_fn=enter, capture_output=True).returncode


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("where, landlock", [("port", 1), ("name", 6), ("path", 9)])
def test_a_listener_is_reached_only_with_the_network(tmp_path, kind, where, landlock):
    import py_landlock

    if py_landlock.get_abi_version() < landlock:
        pytest.skip("this Landlock cannot close such a socket")
    family = socket.AF_INET if where == "port" else socket.AF_UNIX
    address = {"port": ("127.0.0.1", 0), "name": "", "path": str(tmp_path / "s")}[where]
    with socket.socket(family, kind) as listener:
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        code = f"socket({family:d}, {kind:d}).connect({listener.getsockname()!r})"
        assert runs(code, network=True) and not runs(code, network=False)
