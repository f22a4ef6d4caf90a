"""live.py STONEMILL VENV: `loadtest` on two real DMOJ judges, and over real TLS. All is on loopback."""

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
from pathlib import Path

STONEMILL, VENV = (Path(path).absolute() for path in sys.argv[1:3])
NOBODY = 65534
# A judge that is set wrongly: it scales the limits that it is given.
JUDGE = """
import os
from dmoj import judge

def begin_grading(self, submission, *rest, usual=judge.Judge.begin_grading, **named):
    time, memory = map(float, os.environ["SCALES"].split())
    scaled = submission._replace(time_limit=submission.time_limit * time, memory_limit=int(submission.memory_limit * memory))
    usual(self, scaled, *rest, **named)

judge.Judge.begin_grading = begin_grading
judge.main()
"""


class RealJudges(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.work.chmod(0o777)
        for folder, limits in ("right", []), ("roomy", ["--output-limit", "24MiB"]):
            package = [STONEMILL, "package", "puppygm", "--format", "dmoj", "-o", f"{folder}/puppygm", *limits]
            subprocess.run(package, cwd=cls.work, check=True, stdout=subprocess.DEVNULL, umask=0o022)
        cls.python, cls.rights = VENV / "bin/python", {}
        # DMOJ refuses root, and another user may be unable to read root's Python or the checkout.
        if os.geteuid() == 0:
            shutil.copytree(next(VENV.glob("lib/python*/site-packages")), cls.work / "modules")
            cls.python, cls.rights = "/usr/bin/python3", {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def start_judge(self, name, port, scales):
        options = ["-c", f"{name}.yml", "-p", port, "--no-watchdog", "--skip-self-test", "-e", "CPP17,PY3"]
        environment = {"PATH": "/usr/bin:/bin", "PYTHONPATH": "modules", "PYTHONUNBUFFERED": "1", "SCALES": scales}
        judge = subprocess.Popen(
            [self.python, "-B", "-c", JUDGE, *options, "--", "127.0.0.1"],
            cwd=self.work,
            env=environment | {"TMPDIR": str(self.work)},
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

    def loadtest(self, options, code, scales="1 1", problems="right", meanwhile=lambda judges: None):
        for name in "one", "two":
            runtime = {"gcc": "/usr/bin/gcc", "g++17": "/usr/bin/g++", "python3": "/usr/bin/python3"}
            settings = {"id": name, "key": f"key of {name}", "runtime": runtime}
            settings["problem_storage_globs"] = [f"{self.work}/{problems}/*"]
            (self.work / f"{name}.yml").write_text(json.dumps(settings))
        command = "loadtest puppygm --dmoj 0 --judge-config one.yml --judge-config two.yml --json --max-time 10min"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([STONEMILL, *command.split(), *options.split()], cwd=self.work, **pipes) as tool:
            port = tool.stderr.readline().split("127.0.0.1:")[1].split(",")[0]
            meanwhile([self.start_judge(name, port, scales) for name in ("one", "two")])
            output, errors = tool.communicate()
        said = json.loads(output)["findings"] if output else (self.work / "one.log").read_text()
        self.assertEqual(tool.returncode, code, f"{errors}{said}")
        return json.loads(output)

    def assert_finds(self, finding, **judges):
        # A longer time limit keeps a slow machine's page faults from deciding the memory probes.
        limit = "" if "time limit" in finding else "--time-limit 10"
        report = self.loadtest(f"{limit} --only *-over.cpp --only memory-under.cpp --concurrency 2 --submissions 4", 1, **judges)
        self.assertEqual(report["findings"], [finding])

    def test_judges_that_are_set_rightly_pass(self):
        # On a busy virtual machine, touching 320 MiB can take over a second. So the programs that fill memory get
        # a longer time limit, and all others run under the problem's own.
        programs = self.work / "right/puppygm"
        names = sorted(path.name for path in [*programs.glob("submissions/*/*"), *programs.glob("probes/*")])
        hungry = [name for name in names if name.startswith(("memory-", "recursion"))]
        sent = 0
        for limit, group in ("--time-limit 10", hungry), ("", [name for name in names if name not in hungry]):
            report = self.loadtest(" ".join([limit, *(f"--only {name}" for name in group)]), 0)
            self.assertEqual((report["findings"], report["notes"]), ([], []))
            sent += len(report["submissions"])
            self.doCleanups()
        self.assertEqual(sent, 24)

    def test_time_tripled(self):
        self.assert_finds("the time limit is not enforced at 1 s: a program that used 1.5 s passed", scales="3 1")

    def test_memory_tripled(self):
        finding = "the memory limit is not enforced at 256 MiB: a program that used 320 MiB passed"
        self.assert_finds(finding, scales="1 3")

    def test_output_tripled(self):
        finding = "the output limit is not enforced at 8 MiB: a program that printed 10 MiB passed"
        self.assert_finds(finding, problems="roomy")

    def test_memory_cut_to_an_eighth(self):
        self.assert_finds("the memory limit is below 256 MiB: a program that used 192 MiB got MLE", scales="1 0.125")

    def test_a_burst_loses_none(self):
        report = self.loadtest("--only fast.cpp --only wrong_answer --submissions 100 --concurrency 100", 0)
        shares = Counter(submission["judge"] for submission in report["submissions"])
        self.assertEqual((sorted(shares), shares.total(), report["queue"][0]["length"]), (["one", "two"], 100, 100))

    def test_a_judge_that_is_stopped_half_way_is_reported(self):
        def stop_the_second(judges):
            deadline = time.monotonic() + 120
            while (self.work / "two.log").read_text().count("Done grading") < 3 and time.monotonic() < deadline:
                time.sleep(0.02)
            self.stop(judges[1])

        report = self.loadtest("--only fast.cpp --submissions 16 --concurrency 16", 1, meanwhile=stop_the_second)
        self.assertEqual(report["findings"][0], "the judge two dropped: its connection closed")
        self.assertEqual(Counter(submission["verdict"] for submission in report["submissions"]), {"AC": 15, "LOST": 1})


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
