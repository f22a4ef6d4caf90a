"""A DMOJ checker and grader that ask the Kattis output validator beside this file.

DMOJ runs this file outside its sandbox, as it does any checker in Python, and so the validator runs there too.
"""

import contextlib
import fcntl
import hashlib
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from dmoj.error import InternalError  # type: ignore[import-not-found]
from dmoj.graders.standard import StandardGrader  # type: ignore[import-not-found]
from dmoj.judgeenv import get_problem_root  # type: ignore[import-not-found]
from dmoj.result import CheckerResult, Result  # type: ignore[import-not-found]

ACCEPTED, REJECTED = 42, 43
SECONDS = 60
# DMOJ's sandbox does not know subprocess.DEVNULL, and a solution that writes there would be killed.
NOWHERE = os.open(os.devnull, os.O_WRONLY)


def built(problem_id: str) -> Path:
    """The validator's `run`. It is built once for each version, in a folder that only the judge's user can enter."""
    source = Path(get_problem_root(problem_id), "output_validator")
    texts = [path.read_bytes() for path in sorted(source.rglob("*")) if path.is_file()]
    home = Path(tempfile.gettempdir(), f"kattis-validators-{os.getuid()}")
    home.mkdir(mode=0o700, exist_ok=True)
    if home.lstat().st_uid != os.getuid() or home.is_symlink():
        raise InternalError(f"{home} belongs to another user")
    folder = home / hashlib.sha256(b"\0".join(texts)).hexdigest()
    with open(home / "lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "built").exists():
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(source, folder, copy_function=shutil.copyfile)
            # The files may have lost their permissions on their way to the judge.
            for path in [folder, *folder.rglob("*")]:
                path.chmod(0o700)
            subprocess.run(["./build"], cwd=folder, check=True)
            (folder / "built").touch()
    return folder / "run"


class Call:
    """The files of one test, and the command that asks the validator about it."""

    def __init__(self, problem_id: str, test: bytes, answer: bytes, flags: Any) -> None:
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        (self.folder / "test").write_bytes(test)
        (self.folder / "answer").write_bytes(answer)
        files = [str(self.folder / "test"), str(self.folder / "answer"), f"{self.folder}/"]
        self.command = [str(built(problem_id)), *files, *map(str, flags)]

    def result(self, code: int, worth: float, has_scores: bool) -> Any:
        said = {path.name: path.read_text(errors="replace") for path in self.folder.glob("*.txt")}
        self.temporary.cleanup()
        if code not in (ACCEPTED, REJECTED):
            raise InternalError(f"the output validator ended with {code}: {said.get('judgemessage.txt', '')}")
        score = float(said.get("score.txt", worth)) * float(said.get("score_multiplier.txt", 1))
        points = 0 if code == REJECTED else score if has_scores else worth
        return CheckerResult(code == ACCEPTED, points, feedback=said.get("teammessage.txt"))


def check(process_output: bytes, judge_output: bytes, **test: Any) -> Any:
    call = Call(test["problem_id"], test["judge_input"], judge_output, test["flags"])
    ended = subprocess.run(call.command, input=process_output, capture_output=True, timeout=SECONDS, check=False)
    return call.result(ended.returncode, test["point_value"], test["has_scores"])


class Grader(StandardGrader):  # type: ignore[misc]
    """For an interactive problem."""

    def _launch_process(self, case: Any, *_: Any) -> None:
        self.arguments = case.config.checker.args
        self.call = Call(self.problem.id, case.input_data(), case.output_data(), self.arguments.flags)
        self.solution_reads, validator_writes = os.pipe()
        validator_reads, self.solution_writes = os.pipe()
        self.validator = subprocess.Popen(
            self.call.command, stdin=validator_reads, stdout=validator_writes, stderr=subprocess.DEVNULL
        )
        os.close(validator_writes)
        self.validator_reads = validator_reads
        self._current_proc = self.binary.launch(
            time=self.problem.time_limit,
            memory=self.problem.memory_limit,
            stdin=self.solution_reads,
            stdout=self.solution_writes,
            stderr=NOWHERE,
            wall_time=case.config.wall_time_factor * self.problem.time_limit,
        )

    def _interact_with_process(self, *_: Any) -> bytes:
        # The validator sees the solution's end only afterwards, so that it is known which of the two ended first.
        solution = self._current_proc
        while solution.poll() is None and self.validator.poll() is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.validator.wait(0.005)
        # A solution may have crashed at the end of its input, because the validator was ending.
        hang_up = select.poll()
        hang_up.register(self.solution_reads, select.POLLHUP)
        is_second = solution.poll() is None or bool(solution.poll() and hang_up.poll(0))
        if is_second:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.validator.wait(2)
        self.is_cut_short = is_second and self.validator.poll() == REJECTED
        os.close(self.solution_writes)
        if self.is_cut_short and solution.poll() is None:
            solution.kill()
        solution.wait()
        try:
            self.validator.wait(SECONDS)
        finally:
            self.validator.kill()
            os.close(self.validator_reads)
            os.close(self.solution_reads)
        return b""

    def check_result(self, case: Any, result: Any) -> Any:
        if self.is_cut_short:
            result.result_flag, result.feedback = Result.AC, ""
        if result.result_flag:
            return False
        return self.call.result(self.validator.returncode, case.points, self.arguments.has_scores)
