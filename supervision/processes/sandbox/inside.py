"""The first program in a sandbox: it finishes the set-up, and then becomes the command.

It is run as a script before every command, so it imports only what is built in and quick.
Its one argument is a socket, from which it reads its plan. It answers with the sockets that listen on the
sandbox's loopback, and with the error if the command can't start.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LISTENER, READY, FAILED = b"L", b"R", b"F"

_CAPABILITY_VERSION = 0x20080522
# The library's profile leaves out what Python's multiprocessing, terminals and file watchers use.
_SEATBELT_RULES = ("(allow file-read-metadata)", "(allow ipc-posix-sem*)", "(allow pseudo-tty)")


def main(descriptor: int) -> None:
    channel = _socket.socket(fileno=descriptor)
    posix.set_inheritable(descriptor, False)  # So ZQK sees it close when the command has started.
    plan = marshal.loads(b"".join(iter(lambda: channel.recv(1 << 16), b"")))
    try:
        for port in plan["ports"]:
            _hand_over_listeners(channel, port)
        if plan["library"]:
            _restrict_files(plan["library"], plan["paths"])
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(str(error))
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores these, and the command would too.
        _signal.signal(number, _signal.SIG_DFL)
    channel.send(READY)
    try:
        posix.execve(plan["argv"][0], plan["argv"], plan["env"])
    except OSError as error:
        channel.send(FAILED + str(error.errno).encode())
        sys.exit(127)


def _hand_over_listeners(channel: _socket.socket, port: int) -> None:
    """ZQK accepts on them from outside, so nothing has to keep running in here."""
    for family, address in ((_socket.AF_INET, "127.0.0.1"), (_socket.AF_INET6, "::1")):
        try:
            listener = _socket.socket(family)
            listener.bind((address, port))
        except OSError as error:
            if family == _socket.AF_INET6:
                return  # Not every machine has IPv6.
            raise OSError(f"port {port} can't be opened inside it: {error.strerror}") from error
        listener.listen(_socket.SOMAXCONN)
        rights = listener.fileno().to_bytes(4, sys.byteorder)
        channel.sendmsg([LISTENER], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
        listener.close()


def _restrict_files(library: "list[str]", paths: "list[tuple[str, bool]]") -> None:
    nono = _load_nono(library)
    allowed = nono.CapabilitySet()
    for path, is_writable in paths:
        mode = nono.AccessMode.READ_WRITE if is_writable else nono.AccessMode.READ
        try:
            allow = allowed.allow_path if posix.access(path + "/", posix.F_OK) else allowed.allow_file
            allow(path, mode)
        except (FileNotFoundError, PermissionError):
            continue  # It has gone since it was listed, or is closed to this user anyway.
    if sys.platform == "darwin":
        for rule in _SEATBELT_RULES:
            allowed.platform_rule(rule)
    nono.apply(allowed)
    if sys.platform == "linux" and posix.geteuid() == 0:
        _drop_capabilities()


def _load_nono(folders: "list[str]") -> "Any":
    """Loads the package's compiled part alone, since the whole takes a third of a second."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("_nono_py", folders)
    if spec is None or spec.loader is None:
        raise RuntimeError("the package nono-py is not installed")
    module = spec.loader.create_module(spec)
    assert module
    spec.loader.exec_module(module)
    return module


def _drop_capabilities() -> None:
    """Landlock has set no_new_privs, so root doesn't get them back by starting a program."""
    import ctypes

    header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(header, nothing):
        raise RuntimeError("root's capabilities can't be dropped")


if __name__ == "__main__":
    if sys.argv[1] == "--try":
        _restrict_files(sys.argv[2:], [("/", False)])
    else:
        main(int(sys.argv[1]))
