#!/usr/bin/env python3
"""What `loadtest` itself uses, with 1,000 submissions in flight: loadtest.py STONEMILL

figures.py includes the table. The judges are stand-ins on loopback that accept everything.
"""
import json
import os
import shutil
import socket
import subprocess
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from paths import Paths, main
from timing import Row, rounded, table

IN_FLIGHT: int = 1000
# With 1,000 in flight, each stand-in gives 100 verdicts a second.
LATENCY: float = 10.0
# As many as puppygm's package for DMOJ has.
TESTS: int = 26


class Contest(BaseHTTPRequestHandler):
    arrivals: list[float] = []  # noqa: RUF012 - the handlers of all requests share it
    lock = threading.Lock()

    def reply(self, value: object) -> None:
        self.send_response(404 if value is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        with self.lock:
            self.arrivals.append(time.monotonic())
            number = len(self.arrivals) - 1
        self.reply({"id": str(number)})

    def do_GET(self) -> None:
        ended = [str(number) for number, arrival in enumerate(self.arrivals) if arrival + LATENCY < time.monotonic()]
        judgement = {"judgement_type_id": "AC", "end_time": "2026-01-01T10:00:00Z", "max_run_time": 0.1}
        replies: dict[str, object] = {
            "demo": {},
            "problems": [{"id": "puppygm"}],
            "languages": [{"id": "cpp"}],
            "judgements": [{"id": number, "submission_id": number, **judgement} for number in ended],
        }
        self.reply(replies.get(self.path.rsplit("/", 1)[-1]))

    def log_message(self, *_: object) -> None:
        pass


class ContestServer(ThreadingHTTPServer):
    request_queue_size = 128


def dmoj_judge(first_line: str) -> None:
    with socket.create_connection(("127.0.0.1", int(first_line.split(":")[2].split(",")[0]))) as bridge:
        bridge.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def send(name: str, **fields: object) -> None:
            packed = zlib.compress(json.dumps({"name": name, **fields}).encode())
            bridge.sendall(len(packed).to_bytes(4, "big") + packed)

        send("handshake", id="stand-in", key="key", problems=[["puppygm", 0]], executors={"CPP17": []})
        stream = bridge.makefile("rb")
        while header := stream.read(4):
            if json.loads(zlib.decompress(stream.read(int.from_bytes(header, "big"))))["name"] == "submission-request":
                time.sleep(LATENCY / IN_FLIGHT)
                send("test-case-status", cases=[{"status": 0}] * TESTS)
                send("grading-end")


class Loadtests(Paths):
    def row(self, way: str, judge: str, play: Callable[[str], None] | None = None) -> Row:
        load = f"--only fast.cpp --concurrency {IN_FLIGHT} --submissions {3 * IN_FLIGHT} --idle 0"
        command = ["./stonemill", "loadtest", "puppygm", way, judge, *load.split()]
        environment = {"PATH": os.environ["PATH"], "STONEMILL_DMOJ_KEY": "key"}
        start, pipe = time.perf_counter(), subprocess.PIPE
        with subprocess.Popen(command, cwd=self.work, env=environment, stdout=subprocess.DEVNULL, stderr=pipe) as tool:
            if play and tool.stderr:
                play(tool.stderr.readline().decode())
            # Until it is reaped, its own time can be told from its children's.
            os.waitid(os.P_PID, tool.pid, os.WEXITED | os.WNOWAIT)
            wall, ticks = time.perf_counter() - start, Path(f"/proc/{tool.pid}/stat").read_text().split()[13:15]
        if tool.returncode:
            raise subprocess.CalledProcessError(tool.returncode, command)
        cpu = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return [f"`{way}`", rounded(wall), rounded(cpu), f"{rounded(100 * cpu / wall)}%"]

    def rows(self) -> Iterator[Row]:
        yield self.row("--dmoj", "0", dmoj_judge)
        with ContestServer(("127.0.0.1", 0), Contest) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield self.row("--clics", f"http://127.0.0.1:{server.server_port}/contests/demo")
            server.shutdown()
        yield self.row("--submit", f"sh -c 'sleep {LATENCY}; echo AC'")

    def tables(self) -> list[str]:
        columns = ["way", "s, for 3,000", "its own CPU, s", "of one core"]
        tables = [table("`loadtest`, with 1,000 submissions in flight", columns, self.rows())]
        shutil.rmtree(self.work)
        return tables


if __name__ == "__main__":
    main(Loadtests, __doc__)
