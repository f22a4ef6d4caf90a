"""Runs a Python program on many tests: it forks once for each. src/judge/run/fork_server.rs describes the messages.

It is for Python 2 and 3, so its types are in comments.
"""
import atexit
import io
import os
import re
import signal
import struct
import sys
import types

LONGEST = 1 << 16
# Importing these has no effect that a program could miss, so it is done once for all tests.
HARMLESS = "array bisect cmath collections copy decimal fractions functools heapq itertools math operator string typing"


def take(source, wanted):
    # type: (int, int) -> bytes
    text = b""
    while len(text) < wanted:
        more = os.read(source, wanted - len(text))
        if not more:
            break
        text += more
    return text


def give(target, text):
    # type: (int, bytes) -> None
    while text:
        text = text[os.write(target, text):]


def run(code):
    # type: (types.CodeType) -> int
    main = types.ModuleType("__main__")
    main.__file__ = sys.argv[0]
    sys.modules["__driver__"] = sys.modules["__main__"]
    sys.modules["__main__"] = main
    status = 0
    try:
        exec(code, main.__dict__)  # noqa: S102
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else int(request.code is not None)
    except Exception:  # noqa: BLE001
        status = 1
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    if not sys.stdout.closed:
        sys.stdout.flush()
    return status


def attempt(code, test, limit):
    # type: (types.CodeType, bytes, float) -> tuple[int, int, bytes]
    (source, feed), (drain, target) = os.pipe(), os.pipe()
    give(feed, test)
    os.close(feed)
    child = os.fork()
    if child == 0:
        status = 1
        try:
            os.dup2(source, 0)
            os.dup2(target, 1)
            signal.setitimer(signal.ITIMER_PROF, limit)
            signal.alarm(2 + int(4 * limit))
            status = run(code)
        finally:
            os._exit(status & 255)
    os.close(source)
    os.close(target)
    printed = take(drain, LONGEST)
    if len(printed) == LONGEST:
        os.kill(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    os.close(drain)
    has_ended = os.WIFEXITED(status) and len(printed) < LONGEST
    return os.WEXITSTATUS(status) if has_ended else 256, int((usage.ru_utime + usage.ru_stime) * 1e6), printed


def serve():
    # type: () -> None
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    with io.open(sys.argv[0], "rb") as file:  # noqa: UP020
        source = file.read()
    code = compile(source, sys.argv[0], "exec")
    words = set(re.findall(r"\w+", source.decode("latin-1")))
    for module in words.intersection(HARMLESS.split()):
        if not os.path.exists(os.path.join(sys.path[0], module + ".py")) and (module != "typing" or sys.version[0] > "2"):
            __import__(module)
    for request in iter(lambda: take(0, 8), b""):
        limit, length = struct.unpack("=II", request)
        status, used, printed = attempt(code, take(0, length), limit / 1e6)
        give(1, struct.pack("=IIII", status, used, len(printed), 0) + printed)


serve()
