#!/usr/bin/env python3
"""How well infer and stress do on real problems: inference.py STONEMILL FOLDER... [--parts layout wrong right]

Each FOLDER is searched for packages in the Kattis format. Their interactive problems are left out.

    layout   infer gets two thirds of a problem's tests, and no validator. Does its script read the layout of the other
             third, and do the problem's validators pass what gen makes from it?
    wrong    stress gets a package with only its samples. Does it catch each submission filed as wrong_answer?
    right    The same for one accepted submission of each problem, taken out of the package. Is it blamed?
"""
import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GENERATED: int = 5
# A part gives a line for each thing that it tried: its outcomes, and what to print about it.
Line = tuple[list[str], str]


class Trial:
    def __init__(self, stonemill: Path, package: Path, work: Path, only: list[str], seed: int) -> None:
        self.stonemill = stonemill
        self.package = package
        self.work = work
        self.only = only
        self.seed = seed

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        command = [str(word) for word in (self.stonemill, *words)]
        try:
            return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, check=False)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 2, "", "it did not end")

    def layout(self) -> list[Line]:
        tests = sorted((self.package / "data").rglob("*.in"))
        seen = [test for place, test in enumerate(tests) if place % 3 != 2]
        script = self.work / "format.ctd"
        start = time.monotonic()
        inferred = self.run("infer", *seen, "-o", script)
        seconds = time.monotonic() - start
        if inferred.returncode != 0:
            return [(["no script"], f"{self.package.name}: {inferred.stderr.strip()[:200]}")]
        read = self.run("validate", script, "--limits", "none", *tests[2::3])
        whole = self.run("validate", script, *tests[2::3])
        made = [self.work / f"{seed}.in" for seed in range(GENERATED)]
        results = [self.run("gen", script, "--seed", seed, "-o", test) for seed, test in enumerate(made)]
        results.append(self.validated(made))
        failed = [result for result in [read, *results] if result.returncode != 0]
        outcomes = ["layout read" if read.returncode == 0 else "layout misread"]
        outcomes.append("gen passes" if all(result.returncode == 0 for result in results) else "gen fails")
        outcomes.append("rules hold" if whole.returncode == 0 else "rules too tight")
        reason = failed[0].stderr.strip().partition("\n")[0][-170:] if failed else ""
        return [(outcomes, f"{self.package.name} {seconds:.1f} s {reason}")]

    def validated(self, tests: list[Path]) -> subprocess.CompletedProcess[str]:
        """The validators of a scored problem may need the limits of a group. The last one has the widest."""
        plain = self.run("validate", self.package, *tests, "--allow-incomplete")
        groups = sorted(file.parent.name for file in self.package.glob("data/secret/*/testdata.yaml"))
        if plain.returncode == 0 or not groups:
            return plain
        return self.run("validate", self.package, *tests, "--allow-incomplete", "--group", groups[-1])

    def submissions(self, folder: str) -> list[Path]:
        files = self.package.glob(f"submissions/{folder}/*")
        return sorted(path for path in files if path.is_file() and path.suffix not in {".bak", ".exe", ".out"})

    def stress(self, solution: Path, outcomes: dict[int, str]) -> Line:
        copy = self.work / self.package.name
        shutil.rmtree(copy, ignore_errors=True)
        left_out = {"secret", "generators", "wrong_answer", "time_limit_exceeded", "run_time_error"}

        def ignored(folder: str, names: list[str]) -> list[str]:
            return [name for name in names if name in left_out or Path(folder, name) == solution]

        shutil.copytree(self.package, copy, ignore=ignored, ignore_dangling_symlinks=True)
        options = ["--allow-incomplete", "--json", "--seed", self.seed, "--shrink-budget", "1tests"]
        start = time.monotonic()
        result = self.run("stress", copy, *options, "--save", self.work / "failure", "--", solution)
        name = f"{self.package.name}/{solution.name} {time.monotonic() - start:.1f} s"
        if not result.stdout:
            return ["not run"], f"{name} {result.stderr.strip()[:150]}"
        report = json.loads(result.stdout)
        if report.get("found_in", "").startswith("sample") and report["verdict"] == "RE":
            return ["not run"], f"{name} crashes on a sample"
        counts = f"{report['tests']} tests, {report['refused_tests']} refused"
        return [outcomes[result.returncode]], f"{name} {report['verdict']}, {counts}, {report.get('found_in', '')}"

    def wrong(self) -> list[Line]:
        chosen = [own for own in self.submissions("wrong_answer") if self.is_chosen(own)]
        return [self.stress(solution, {0: "missed", 1: "caught"}) for solution in chosen]

    def right(self) -> list[Line]:
        # Another accepted submission must be left as the reference.
        chosen = [own for own in self.submissions("accepted")[1:] if self.is_chosen(own)][-1:]
        return [self.stress(solution, {0: "passed", 1: "blamed"}) for solution in chosen]

    def is_chosen(self, solution: Path) -> bool:
        return not self.only or any(word in f"{self.package.name}/{solution.name}" for word in self.only)


PARTS: dict[str, Callable[[Trial], list[Line]]] = {"layout": Trial.layout, "wrong": Trial.wrong, "right": Trial.right}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stonemill", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--only", nargs="+", default=[], help="the submissions whose PROBLEM/FILE holds such a word")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="problems that are tried at once")
    arguments = parser.parse_args()
    settings = [file for folder in arguments.folders for file in sorted(folder.resolve().rglob("problem.yaml"))]
    packages = [file.parent for file in settings if "interactive" not in file.read_text()]
    for part in arguments.parts:

        def attempt(package: Path, part: str = part) -> list[Line]:
            with tempfile.TemporaryDirectory() as work:
                trial = Trial(arguments.stonemill.resolve(), package, Path(work), arguments.only, arguments.seed)
                return PARTS[part](trial)

        totals: Counter[str] = Counter()
        with ThreadPoolExecutor(arguments.jobs) as pool:
            for lines in pool.map(attempt, packages):
                for outcomes, text in lines:
                    totals.update(outcomes)
                    print(f"{', '.join(outcomes)}: {text}", flush=True)
        print(f"Total for {part}: " + ", ".join(f"{count} {outcome}" for outcome, count in sorted(totals.items())))


if __name__ == "__main__":
    main()
