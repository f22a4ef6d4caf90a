#!/usr/bin/env python3
"""Whole test sets, comparing, cutting and splitting: sets.py STONEMILL OJ_ENVIRONMENT [--scale 1.0]

figures.py includes both tables. It needs g++, zip, GNU time, and a Python environment with online-judge-tools.
"""
import os
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from paths import RUNS, Paths, main
from timing import WIDE, Row, peak_mebibytes, rounded, table

# With a fresh note of its latest version, oj doesn't look online.
OJ_NOTE: str = """import importlib.metadata as m, json, time
print(json.dumps({n: {"time": time.time(), "version": m.version(n)} for n in ("online-judge-tools", "online-judge-api-client")}))"""
# How the answer and the output print the same numbers, their greatest, and the output's noise.
DECIMALS: dict[str, tuple[str, str, float, float]] = {
    "the same digits": (".9f", ".9f", 1000, 0),
    "every number differs": (".9f", ".9f", 1000, 1e-7),
    "a quarter are off by just 1e-6": (".6f", ".6f", 1, 1e-6),
    "the output has exponents": (".9f", ".12e", 1000, 0),
}


class Sets(Paths):
    def __init__(self, stonemill: Path, oj: Path, parent: Path, scale: float) -> None:
        super().__init__(stonemill, parent, scale)
        self.oj = oj.resolve() / "bin"

    def beside(self, name: str, ours: str, other_name: str, other: str, runs: int = RUNS) -> Row:
        mine, theirs = self.best(ours, other, runs=runs)
        return [name, rounded(mine), other_name, rounded(theirs)]

    def running(self) -> Iterator[Row]:
        (self.work / "note.py").write_text(OJ_NOTE)
        self.prepare(f"mkdir -p cache/online-judge-tools; {self.oj}/python note.py > cache/online-judge-tools/pypi.json")
        self.prepare(f"g++ -O2 -o tuned {Path(__file__).resolve().parent}/peers/tuned.cpp")
        split = "./stonemill split ankgame --cases 1 --answers -o small"
        self.prepare(f"./stonemill gen ankgame --cases 1000 --max-n 20 | {split} >/dev/null")
        self.prepare(f"mkdir large; ./stonemill gen {WIDE} {self.size(1000)} -o large/1.in --answers large/1.ans")
        for name, folder in (("1,000 small tests", "small"), ("one test of 1 GB", "large")):
            self.prepare(f'for answer in {folder}/*.ans; do mv "$answer" "${{answer%ans}}out"; done')
            ours = f"./stonemill run any {folder} --time-limit 60 -- ./tuned ankgame"
            oj = f"XDG_CACHE_HOME=$PWD/cache {self.oj}/oj test -d {folder} -c './tuned ankgame' 2>&1"
            alone = f'for test in {folder}/*.in; do ./tuned ankgame < "$test"; done'
            yield self.beside(f"`run`, {name}", ours, "`oj test`", oj, runs=3)
            yield self.beside("the same", ours, "the solution alone, in a shell loop", alone, runs=3)

    def many_files(self) -> Iterator[Row]:
        for count in (2000, 20000):
            split = f"./stonemill split puppygm --cases 1 --answers -o {count} >/dev/null"
            self.prepare(f"./stonemill gen puppygm --cases {count} | {split}; zip -qr {count}.zip {count}")
            self.prepare(f"./stonemill solve puppygm {count} -o {count}.out --suffix .out")
        for name, command in (
            ("`validate`, 20,000 tiny files", "validate puppygm {0} 2>&1"),
            ("the same in a zip", "validate puppygm {0}.zip 2>&1"),
            ("`check` on them", "check puppygm {0} {0}.out"),
        ):
            yield self.beside(name, f"./stonemill {command.format(20000)}", "2,000", f"./stonemill {command.format(2000)}")

    def cutting(self) -> Iterator[Row]:
        self.prepare("head -1 large/1.in > last")
        last, solve = (self.work / "last").read_text().strip(), "./stonemill solve ankgame large/1.in"
        yield self.beside("`cut`, the last case of 1 GB", f"./stonemill cut ankgame large/1.in --case {last}", "`solve`", solve)
        split = "rm -rf parts; ./stonemill split ankgame large/1.in -o parts"
        yield self.beside("`split` of 1 GB", split, "`cat` to a file", "rm -f copy; cat large/1.in > copy", runs=3)
        self.prepare("rm -r parts copy")

    def speed(self, name: str, output: str, answer: str, options: str = "") -> Row:
        command = f"./stonemill check any unread {output} {answer} {options}"
        gigabytes = (self.work / output).stat().st_size / 1e9
        return [name, rounded(gigabytes / self.best(command)[0]), f"{peak_mebibytes(command.split(), self.work):.0f}"]

    def comparing(self) -> Iterator[Row]:
        self.prepare("sed 's/$/\\r/' large/1.in > crlf")
        yield self.speed("words, CRLF against LF", "crlf", "large/1.in")
        self.prepare("rm -r crlf large")
        draw = random.Random(1).random
        for name, (answer, output, greatest, noise) in DECIMALS.items():
            numbers, repeats = [draw() * greatest for _ in range(500_000)], max(1, int(40 * self.scale))
            (self.work / "answer").write_text("".join(f"{number:{answer}}\n" for number in numbers) * repeats)
            (self.work / "output").write_text("".join(f"{number + (draw() - 0.5) * noise:{output}}\n" for number in numbers) * repeats)
            os.sync()
            yield self.speed(f"`--tolerance 1e-6`, {name}", "output", "answer", "--tolerance 1e-6")

    def tables(self) -> list[str]:
        jobs = (row for rows in (self.running, self.many_files, self.cutting) for row in rows())
        tables = [
            table("Test sets", ["job", "s", "beside", "its s"], jobs),
            table("Comparing with `check any`", ["texts", "GB/s of output", "peak MiB"], self.comparing()),
        ]
        shutil.rmtree(self.work)
        return tables


if __name__ == "__main__":
    main(Sets, __doc__, "oj_environment")
