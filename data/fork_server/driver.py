"""Runs a Python program on many tests. src/judge/run/fork_server.rs describes the messages.

Forking an interpreter takes longer than a small test does. So one child runs test after test, each with new globals and
new streams, and another is forked only when that child has died. This is for Python 2 and 3, so its types are comments.
"""
import atexit
import os
import signal
import struct
import sys
import tempfile
import time
import types

LONGEST = 1 << 16
KILLED = 256
# A child is replaced after so many tests, in case the program leaves memory or files behind.
MOST_TESTS = 500
REQUESTS, REPLIES = os.dup(0), os.dup(1)
# The child writes a byte here when it ends between two tests.
RETIRED, RETIRE = os.pipe()


def take(wanted):
    # type: (int) -> bytes
    text = b""
    while len(text) < wanted:
        more = os.read(REQUESTS, wanted - len(text))
        if not more:
            break
        text += more
    return text


def reply(status, seconds, output):
    # type: (int, float, int) -> None
    os.lseek(output, 0, os.SEEK_SET)
    printed = os.read(output, LONGEST)
    text = struct.pack("=IIII", status if len(printed) < LONGEST else KILLED, int(seconds * 1e6), len(printed), 0) + printed
    while text:
        text = text[os.write(REPLIES, text):]


def run(code):
    # type: (types.CodeType) -> int
    """Does what the interpreter would, from the start of the program to its exit code."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = sys.argv[0]
    known = set(sys.modules)
    status = 0
    try:
        exec(code, main.__dict__)  # noqa: S102
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else int(request.code is not None)
    except Exception:  # noqa: BLE001
        status = 1
    threading = sys.modules.get("threading")
    for thread in threading.enumerate() if threading else []:
        if threading and thread is not threading.current_thread() and not thread.daemon:
            thread.join()
    atexit._run_exitfuncs()
    # The program's own modules may hold on to this test.
    for name in set(sys.modules) - known:
        if (getattr(sys.modules[name], "__file__", None) or "").startswith(sys.path[0]):
            del sys.modules[name]
    return status & 255


def serve(code, source, output):
    # type: (types.CodeType, int, int) -> None
    for _ in range(MOST_TESTS):
        request = take(8)
        if len(request) < 8:
            os.kill(os.getppid(), signal.SIGKILL)
        limit, length = struct.unpack("=II", request)
        for file, text, stream in ((source, take(length), 0), (output, b"", 1)):
            os.lseek(file, 0, os.SEEK_SET)
            os.write(file, text)
            os.ftruncate(file, len(text))
            os.lseek(file, 0, os.SEEK_SET)
            os.dup2(file, stream)
        streams = sys.stdin, sys.stdout = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
        start = time.time()
        signal.setitimer(signal.ITIMER_PROF, limit / 1e6)
        signal.alarm(2 + 4 * limit // 1000000)
        status = run(code)
        if not getattr(sys.stdout, "closed", False):
            sys.stdout.flush()
        for own in streams:
            own.close()
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
        reply(status, max(0, time.time() - start), output)
    os.write(RETIRE, b".")


def main():
    # type: () -> None
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    sys.modules["__driver__"] = sys.modules["__main__"]
    with open(sys.argv[0], "rb") as file:
        code = compile(file.read(), sys.argv[0], "exec")
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        while True:
            child = os.fork()
            if child == 0:
                try:
                    serve(code, source.fileno(), output.fileno())
                finally:
                    os._exit(1)
            _, status = os.waitpid(child, 0)
            os.write(RETIRE, b"!")
            if os.read(RETIRED, 2) == b"!":
                reply(os.WEXITSTATUS(status) if os.WIFEXITED(status) else KILLED, 3600, output.fileno())


main()
