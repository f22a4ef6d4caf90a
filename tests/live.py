"""live.py STONEMILL VENV: `loadtest` on real DMOJ judges, on a stand-in of known capacity, and over real TLS.

All is on loopback.
"""

import contextlib
import functools
import http.server
import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

STONEMILL, VENV = (Path(path).absolute() for path in sys.argv[1:3])
NOBODY = 65534
# A judge that can be set wrongly: it scales the limits that it is given, and overwrites fields of each test's result.
JUDGE = """
import json, os
from dmoj import judge, packet

fault = json.loads(os.environ["FAULT"])

def begin_grading(self, submission, *rest, usual=judge.Judge.begin_grading, **named):
    time, memory = submission.time_limit * fault.get("time", 1), submission.memory_limit * fault.get("memory", 1)
    usual(self, submission._replace(time_limit=time, memory_limit=int(memory)), *rest, **named)

def test_case_status_packet(self, position, result, usual=packet.PacketManager.test_case_status_packet):
    vars(result).update(fault.get("result", {}))
    usual(self, position, result)

if fault.get("shares_a_core"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
judge.Judge.begin_grading = begin_grading
packet.PacketManager.test_case_status_packet = test_case_status_packet
judge.main()
"""
TWICE = '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d\\n", FACTOR * n); }\n'
ASK = '#include <cstdio>\nint main() { int n = 0; puts("4"); fflush(stdout); scanf("%d", &n); return n == 8 ? 42 : 43; }\n'


def write_package(folder, tests, submissions):
    """A user's own package: print twice the number."""
    files = {"problem.yaml": "name: Twice\nlimits: {memory: 64, output: 1}\n", ".timelimit": "1"}
    for number in range(1, tests + 1):
        stem = f"data/{'sample' if number == 1 else 'secret'}/{number:02}"
        files |= {f"{stem}.in": f"{number}\n", f"{stem}.ans": f"{2 * number}\n"}
    for name, text in (files | {f"submissions/{name}": text for name, text in submissions.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class RealJudges(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.work.chmod(0o777)
        own = {
            "accepted/a.cpp": TWICE.replace("FACTOR", "2"),
            "wrong_answer/late.cpp": TWICE.replace("FACTOR", "(n < 20 ? 2 : 3)"),
        }
        write_package(cls.work / "twice", 26, own)
        write_package(cls.work / "short/twice", 3, own)
        write_package(cls.work / "broken/twice", 26, own)
        (cls.work / "broken/twice/data/secret/07.ans").write_text("15\n")
        # These watch the wall clock, so that their judging times do not depend on what else the machine does.
        for name, seconds in ("quick", 0.2), ("slow", 0.6):
            program = f"import time\nend = time.time() + {seconds}\nwhile time.time() < end: pass\nprint(FACTOR * int(input()))\n"
            both = {"accepted/a.py": program.replace("FACTOR", "2"), "wrong_answer/b.py": program.replace("FACTOR", "3")}
            write_package(cls.work / "contest" / name, 1, both)
        write_package(cls.work / "dialogue", 2, {"accepted/a.cpp": own["accepted/a.cpp"]})
        (cls.work / "dialogue/problem.yaml").write_text("name: Dialogue\nvalidation: custom interactive\n")
        (cls.work / "dialogue/output_validators").mkdir()
        (cls.work / "dialogue/output_validators/ask.cpp").write_text(ASK)
        for source, target, *limits in (
            ("puppygm", "right/puppygm"),
            ("puppygm", "roomy/puppygm", "--output-limit", "24MiB"),
            ("twice", "right/twice"),
            ("dialogue", "right/dialogue"),
            ("short/twice", "three-tests/twice"),
            ("broken/twice", "wrong-answer/twice"),
            ("contest/quick", "right/quick"),
            ("contest/slow", "right/slow"),
        ):
            if source.startswith("contest"):
                shutil.copytree(cls.work / source / "data/sample", cls.work / source / "data/secret")
            package = [STONEMILL, "package", source, "--format", "dmoj", "-o", target, *limits]
            subprocess.run(package, cwd=cls.work, check=True, stdout=subprocess.DEVNULL, umask=0o022)
        cls.python, cls.rights = VENV / "bin/python", {}
        # DMOJ refuses root, and another user may be unable to read root's Python or the checkout.
        if os.geteuid() == 0:
            shutil.copytree(next(VENV.glob("lib/python*/site-packages")), cls.work / "modules")
            cls.python, cls.rights = "/usr/bin/python3", {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def start_judge(self, name, port, fault):
        options = ["-c", f"{name}.yml", "-p", port, "--no-watchdog", "--skip-self-test", "-e", "CPP17,PY3"]
        environment = {"PATH": "/usr/bin:/bin", "PYTHONPATH": "modules", "PYTHONUNBUFFERED": "1"}
        judge = subprocess.Popen(
            [self.python, "-B", "-c", JUDGE, *options, "--", "127.0.0.1"],
            cwd=self.work,
            env=environment | {"TMPDIR": str(self.work), "FAULT": json.dumps(fault)},
            stdout=self.enterContext((self.work / f"{name}.log").open("w")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **self.rights,
        )
        self.addCleanup(self.stop, judge)
        return judge

    @staticmethod
    def stop(judge):
        if judge.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(judge.pid, signal.SIGKILL)
            judge.wait()

    def loadtest(self, arguments, code, *faults, meanwhile=lambda judges: None):
        """Starts a judge for each of `faults`, or else one that is set rightly."""
        judges = dict(zip(["one", "two", "three", "four"], faults or [{}], strict=False))
        command = [STONEMILL, "loadtest", *arguments.split(), "--dmoj", "0", "--json", "--max-time", "10min"]
        for name, fault in judges.items():
            runtime = {"gcc": "/usr/bin/gcc", "g++17": fault.get("g++", "/usr/bin/g++"), "python3": "/usr/bin/python3"}
            settings = {"id": name, "key": f"key of {name}", "runtime": runtime}
            settings["problem_storage_globs"] = [f"{self.work}/{fault.get('problems', 'right')}/*"]
            (self.work / f"{name}.yml").write_text(json.dumps(settings))
            command += ["--judge-config", f"{name}.yml"]
        with subprocess.Popen(command, cwd=self.work, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as tool:
            port = tool.stderr.readline().split("127.0.0.1:")[1].split(",")[0]
            meanwhile([self.start_judge(name, port, fault) for name, fault in judges.items()])
            output, errors = tool.communicate()
        self.doCleanups()
        said = [json.loads(output)[key] for key in ("findings", "notes")] if output else (self.work / "one.log").read_text()
        self.assertEqual(tool.returncode, code, f"{errors}{said}")
        return json.loads(output)

    def assert_finds(self, arguments, starts, *faults):
        findings = self.loadtest(arguments, 1, *faults)["findings"]
        self.assertEqual(len(findings), len(starts), findings)
        self.assertEqual([finding[: len(start)] for finding, start in zip(findings, starts, strict=True)], starts)

    def test_a_judge_that_is_set_rightly_passes_with_a_game(self):
        report = self.loadtest("puppygm", 0)
        self.assertEqual((report["findings"], report["notes"], len(report["submissions"])), ([], [], 24))

    def test_of_two_hosts_only_the_one_that_accepts_everything_is_blamed(self):
        report = self.loadtest("twice", 1, {}, {"result": {"result_flag": 0}})
        hosts = {host["name"]: (host["submissions"], len(host["findings"])) for host in report["hosts"]}
        self.assertEqual((hosts, report["unchecked"]), ({"one": (15, 0), "two": (15, 1)}, []), report["findings"])
        self.assertRegex(report["findings"][0], "^on the host two, every program that compiles is accepted")

    def test_three_times_the_time_and_no_memory_limit_on_a_users_package(self):
        findings = [
            "the time limit is not enforced at 1 s: a program that used 1.5 s passed",
            "the memory limit is not enforced at 64 MiB: a program that used 80 MiB passed",
        ]
        self.assert_finds("right/twice --only time-over.cpp --only memory-over.cpp", findings, {"time": 3, "memory": 0})

    def test_each_wrong_limit_of_a_game_is_named_with_its_host(self):
        findings = [
            "on the host one, the memory limit is below 256 MiB: a program that used 192 MiB got MLE",
            "on the host two, the memory limit is not enforced at 256 MiB: a program that used 320 MiB passed",
            "on the host two, the output limit is not enforced at 8 MiB: a program that printed 10 MiB passed",
        ]
        arguments = "puppygm --only probes/memory-* --only output-over.cpp"
        report = self.loadtest(arguments, 1, {"memory": 0.125}, {"memory": 3, "problems": "roomy"})
        self.assertCountEqual(report["findings"], findings)

    def test_an_interactive_solution_may_write_to_standard_error(self):
        self.loadtest("right/dialogue --only stderr.cpp --only wrong-answer.cpp", 0)

    def test_figures_over_the_limits(self):
        findings = ["the time limit is not enforced at 2 s", "the memory limit is not enforced at 256 MiB"]
        fault = {"result": {"execution_time": 9, "max_memory": 4_000_000}}
        self.assert_finds("twice --only accepted --time-limit 2 --memory-limit 256MiB", findings, fault)

    def test_missing_tests_a_wrong_answer_file_and_a_broken_compiler_are_each_named_once(self):
        faults = {"problems": "three-tests"}, {"problems": "wrong-answer"}, {"g++": "/usr/bin/false"}
        findings = self.loadtest("twice --only accepted --only wrong_answer", 1, *faults)["findings"]
        self.assertCountEqual([finding.split(":")[0] for finding in findings], [
            "on the host one, the judge holds 3 of the 26 tests",
            "on the host two, right programs fail on test 7 (secret/07)",
            "on the host three, C++ does not compile",
        ])

    def test_a_queue_that_only_grows(self):
        self.assert_finds("contest/quick --only accepted --rate 600/min --duration 1.5s", ["the queue only grows"])

    def test_a_busy_host_is_told_from_a_low_limit(self):
        self.assert_finds("puppygm --only time-under.cpp", ["the time limit is below 1 s"], {"time": 0.5})
        crowd = [{"shares_a_core": True}] * 4
        findings = self.loadtest("puppygm --only time-under.cpp --concurrency 4 --submissions 4", 1, *crowd)["findings"]
        self.assertEqual([finding.split(",")[0] for finding in findings], ["the host is too busy"])

    def test_run_times_that_grow_severalfold(self):
        arguments = "puppygm --only fixed-work.cpp --time-limit 3 --concurrency 4 --idle 4 --submissions 24"
        findings = self.loadtest(arguments, 1, *[{"shares_a_core": True}] * 4)["findings"]
        self.assertTrue(all("run times grow severalfold under load" in finding for finding in findings), findings)

    def test_a_burst_loses_none(self):
        report = self.loadtest("puppygm --only fast.cpp --only wrong_answer --submissions 100 --concurrency 100", 0, {}, {})
        shares = Counter(submission["judge"] for submission in report["submissions"])
        self.assertEqual((sorted(shares), shares.total(), report["queue"][0]["length"]), (["one", "two"], 100, 100))

    def test_a_judge_that_is_stopped_half_way_is_reported(self):
        def stop_the_second(judges):
            deadline = time.monotonic() + 120
            while (self.work / "two.log").read_text().count("Done grading") < 3 and time.monotonic() < deadline:
                time.sleep(0.02)
            self.stop(judges[1])

        report = self.loadtest("puppygm --only fast.cpp --submissions 16 --concurrency 16", 1, {}, {}, meanwhile=stop_the_second)
        self.assertEqual(report["findings"][0], "the judge two dropped: its connection closed")
        self.assertEqual(Counter(submission["verdict"] for submission in report["submissions"]), {"AC": 15, "LOST": 1})

    def test_a_replay_predicts_the_other_number_of_judges(self):
        events = []
        for number in range(20):
            problem, verdict = ["quick", "slow"][number % 2], ["AC", "WA", "WA"][number % 3]
            submission = {"id": str(number), "problem_id": problem, "contest_time": f"0:{number:02}:00"}
            judgement = {"id": str(number), "submission_id": str(number), "judgement_type_id": verdict}
            events += [{"type": "submissions", "data": submission}, {"type": "judgements", "data": judgement}]
        (self.work / "feed").write_text("\n".join(map(json.dumps, events)))
        reports = [self.loadtest("contest --replay feed --speed 600", 0, *[{}] * hosts) for hosts in (1, 2)]
        measured = [report["latency_seconds"]["p95"] for report in reports]
        for report in reports:
            for predicted, real in zip(report["replay"]["p95_seconds"], measured, strict=False):
                self.assertAlmostEqual(predicted / real, 1, delta=0.25, msg=f"{predicted} s, and in truth {real} s")


class KnownRate(http.server.BaseHTTPRequestHandler):
    """A server of the Contest API with three hosts, each of which takes 0.25 s: 720 submissions a minute."""

    def reply(self, value):
        self.send_response(404 if value is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        now, ends = time.time(), self.server.ends
        ends.append(max(now, ends[-3] if len(ends) >= 3 else 0) + 0.25)
        self.reply({"id": str(len(ends)), "time": self.stamp(now)})

    def do_GET(self):
        ended = [(str(number), end) for number, end in enumerate(self.server.ends, 1) if end <= time.time()]
        verdict = {"judgement_type_id": "AC", "max_run_time": 0.1}
        judgements = [{"id": own, "submission_id": own, "end_time": self.stamp(end), **verdict} for own, end in ended]
        replies = {"c": {}, "problems": [{"id": "puppygm"}], "languages": [{"id": "cpp"}], "judgements": judgements}
        self.reply(replies.get(self.path.rsplit("/")[-1]))

    @staticmethod
    def stamp(seconds):
        """The server's clock is an hour slow."""
        return datetime.fromtimestamp(seconds - 3600, UTC).isoformat(timespec="milliseconds")


class Capacity(unittest.TestCase):
    def test_a_known_rate_is_found_and_polling_is_no_latency(self):
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), KnownRate))
        server.ends = []
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}/contests/c"
        command = [STONEMILL, "loadtest", "puppygm", "--only", "fast.cpp", "--capacity", "--json", "--clics", url]
        report = json.loads(subprocess.run(command, env={}, capture_output=True, check=True).stdout)
        self.assertAlmostEqual(report["capacity_per_minute"] / 720, 1, delta=0.15, msg=report["capacity"])
        # Polling five times a second would add 0.1 s.
        self.assertAlmostEqual(report["latency_seconds"]["p50"], 0.25, delta=0.05)


class Https(unittest.TestCase):
    def test_a_server_is_heard_only_with_a_trusted_certificate(self):
        work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (work / "contests").write_text('[{"id": "a"}, {"id": "b"}]')
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={0} -keyout {0}.key -out {0}.pem "
        signed = "-CA authority.pem -CAkey authority.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        for command in request.format("authority"), request.format("other"), request.format("judge") + signed:
            subprocess.run(command.split(), cwd=work, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(work / "judge.pem", work / "judge.key")
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=work)
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        for trusted, phrase in ("authority", "with one of [a b]"), ("other", "invalid peer certificate"):
            command = [STONEMILL, "loadtest", "puppygm", "--clics", f"https://127.0.0.1:{server.server_port}"]
            environment = {"SSL_CERT_FILE": work / f"{trusted}.pem"}
            ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            self.assertIn(phrase, ran.stderr)


unittest.main(argv=[sys.argv[0], "--verbose", "--buffer", *sys.argv[3:]])
