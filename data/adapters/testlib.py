#!/usr/bin/env python3
"""Runs a testlib checker, an interactor or both as a Kattis output validator.

With the flag worth=POINTS it also writes score.txt. `whole` then gives nothing for a part of the points,
and `percent` takes the checker's points as a percentage.
"""

import os
import shutil
import subprocess
import sys
import tempfile

HERE = os.path.dirname(os.path.abspath(__file__))
ACCEPTED, REJECTED = 42, 43
OK, WRONG, PRESENTATION, POINTS = 0, 1, 2, 7


def ask(role: str, files: list[str]) -> tuple[int, str]:
    """The program's exit code and message. An interactor talks over this program's own streams."""
    streams = None if role == "interactor" else subprocess.DEVNULL
    command = [os.path.join(HERE, "run-" + role), *files]
    ended = subprocess.run(command, stdin=streams, stdout=streams, stderr=subprocess.PIPE, check=False)
    return ended.returncode, ended.stderr.decode(errors="replace")


def points_in(message: str) -> float:
    return [float(line.split()[1]) for line in message.splitlines() if line.startswith("points ")][-1]


def has(role: str) -> bool:
    return os.path.exists(os.path.join(HERE, "run-" + role))


def judge(test: str, answer: str, output: str) -> tuple[int, str]:
    with open(output, "wb") as copy:
        if not has("interactor"):
            shutil.copyfileobj(sys.stdin.buffer, copy)
    code, message = ask("interactor", [test, output, answer]) if has("interactor") else (OK, "")
    return ask("checker", [test, output, answer]) if code == OK and has("checker") else (code, message)


def is_full(points: float, full: float, test: str, answer: str) -> bool:
    """A checker does not say what its points are out of. The jury's answer is taken to get them all."""
    if 0 < full <= points:
        return True
    code, message = ask("checker", [test, answer, answer]) if has("checker") else (WRONG, "")
    return code == POINTS and points >= points_in(message)


def main() -> int:
    test, answer, feedback, *flags = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        code, message = judge(test, answer, os.path.join(folder, "output"))
    with open(os.path.join(feedback, "judgemessage.txt"), "a", encoding="utf-8") as file:
        file.write(message)
    if code not in (OK, POINTS):
        return REJECTED if code in (WRONG, PRESENTATION) else 1

    stated = [float(flag.split("=")[1]) for flag in flags if flag.startswith("worth=")]
    score = worth = stated[0] if stated else 0.0
    if code == POINTS and stated and "whole" not in flags:
        score = points_in(message) * (worth / 100 if "percent" in flags else 1)
    elif code == POINTS and not is_full(points_in(message), 100 if "percent" in flags else worth, test, answer):
        return REJECTED
    if stated:
        with open(os.path.join(feedback, "score.txt"), "w", encoding="utf-8") as file:
            file.write(f"{score}\n")
    return ACCEPTED


if __name__ == "__main__":
    sys.exit(main())
