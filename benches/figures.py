#!/usr/bin/env python3
"""Measure every figure of docs/figures.md: figures.py STONEMILL CRATES_PEER OJ_ENVIRONMENT PYCTD JUDGES_ENVIRONMENT [OPTIONS]

It writes figures.md and chart.svg to the folder `figures` beside the binary. Programs are timed
as whole processes, in turn, with their output discarded. The best run of each counts.
"""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import sweep
from ctd import Scripts
from disk import Disks
from loadtest import Loadtests
from packages import Packages
from paths import Paths
from sets import Sets
from timing import SHAPES, WIDE, Command, Row, peak_mebibytes, rounded, seconds, table

HERE: Path = Path(__file__).resolve().parent
Rewrite = Callable[[bytes], bytes]
OTHER_SHAPES: list[tuple[str, str, Rewrite | None]] = [
    ("wide, all on one line", WIDE, lambda text: text.replace(b"\n", b" ")),
    ("tiny, all on one line", SHAPES["tiny"], lambda text: text.replace(b"\n", b" ")),
    *((name, f"ankgame --profile {name}", None) for name in ("all-equal", "unordered-map-killer")),
]


class Bench:
    def __init__(self, stonemill: Path, crates_peer: Path, work: Path, scale: float, runs: int) -> None:
        self.stonemill, self.work, self.scale, self.runs = stonemill, work, scale, runs
        self.input: Path = work / "input"
        for source in (HERE / name for name in ("peers/plain.cpp", "peers/tuned.cpp", "victims/victim.cpp", "shapes.cpp")):
            subprocess.run(["g++", "-O3", "-march=native", "-std=c++17", source, "-o", work / source.stem], check=True)
        shutil.copy(crates_peer, work / "crates")

    def tool(self, words: str) -> Command:
        return [self.stonemill, *words.split()]

    def generate(self, options: str, megabytes: int, rewrite: Rewrite | None = None) -> float:
        """Make the input, and give its size in GB."""
        size = int(megabytes * self.scale * 1e6)
        subprocess.run([*self.tool(f"gen {options} --size {size} -o"), self.input], check=True)
        if rewrite:
            self.input.write_bytes(rewrite(self.input.read_bytes()))
        os.sync()
        return self.input.stat().st_size / 1e9

    def once(self, command: Command) -> float:
        return seconds(command, self.work, self.input)

    def best(self, *commands: Command) -> list[float]:
        return [min(times) for times in zip(*([self.once(command) for command in commands] for _ in range(self.runs)))]

    def checked(self, peer: str, problem: str) -> Command:
        """A peer's command, once its answers are found to be stonemill's."""
        command: Command = [self.work / peer, problem]
        with self.input.open("rb") as stdin, subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE) as child:
            check = [*self.tool(f"check {problem}"), self.input, "-"]
            subprocess.run(check, stdin=child.stdout, stdout=subprocess.DEVNULL, check=True)
        return command

    def peers(self) -> Iterator[Row]:
        for name, options in SHAPES.items():
            problem = options.split()[0]
            plain = self.generate(options, 50) / self.best(self.checked("plain", problem))[0]
            size = self.generate(options, 1000)
            ours, alone, tuned, crates = self.best(
                self.tool(f"solve {problem}"), self.tool(f"solve {problem} --threads 1"),
                self.checked("tuned", problem), self.checked("crates", problem))
            ratios = [tuned / ours, crates / ours, size / ours / plain, alone / ours]
            yield [name, rounded(size / ours), *(f"{rounded(ratio)}×" for ratio in ratios)]

    def sweep(self, seed: int) -> str:
        over_tuned: list[float] = []
        over_crates: list[float] = []
        with_avx2: list[float] = []
        has_avx512 = "avx512" in self.machine()

        def rows() -> Iterator[Row]:
            for counts, piles, spelling in sweep.shapes(seed):
                with self.input.open("wb") as file:
                    megabytes = max(1, int(100 * self.scale))
                    subprocess.run([self.work / "shapes", counts, piles, spelling, str(megabytes), str(seed)], stdout=file, check=True)
                os.sync()
                problem = "puppygm" if counts == "pairs" else "ankgame"
                # The crates peer reads only the exact layout.
                peers = [self.checked(peer, problem) for peer in ("tuned", "crates") if peer == "tuned" or spelling == "plain"]
                narrow = [self.tool(f"solve {problem} --kernel avx2")] if has_avx512 else []
                ours, tuned, *others = self.best(self.tool(f"solve {problem}"), *peers, *narrow)
                crates = others[:len(peers) - 1]
                with_avx2.extend(tuned / time for time in others[len(crates):])
                over_tuned.append(tuned / ours)
                over_crates.extend(time / ours for time in crates)
                yield [counts, piles, spelling, rounded(self.input.stat().st_size / 1e9 / ours), f"{rounded(tuned / ours)}×",
                       f"{rounded(crates[0] / ours)}×" if crates else "-"]

        def summary(peer: str, ratios: list[float]) -> str:
            mean, worst = rounded(statistics.geometric_mean(ratios)), rounded(min(ratios))
            return f"- Over {peer}, on {len(ratios)} shapes: a geometric mean of {mean}×, and {worst}× at worst."

        each = table(f"The sweep, with seed {seed}", ["N", "piles", "spelling", "GB/s", "over tuned", "over crates"], rows())
        summaries = f"{summary('tuned', over_tuned)}\n{summary('crates', over_crates)}"
        if has_avx512:
            summaries += f"\n{summary('tuned with `--kernel avx2`', with_avx2)}"
        print(f"\n{summaries}")
        return f"{each}\n\n{summaries}"

    def machine(self) -> str:
        report = json.loads(subprocess.check_output(self.tool("bench ankgame --size 1M --runs 1 --rows solve --json"), cwd=self.work))
        return "{cpu}, {cores} cores, the {kernel} kernel; {system}; {file_system}".format(**report["machine"])

    def other_shapes(self) -> Iterator[Row]:
        for name, options, rewrite in OTHER_SHAPES:
            size = self.generate(options, 300, rewrite)
            ours, tuned = self.best(self.tool("solve ankgame"), self.checked("tuned", "ankgame"))
            yield [name, rounded(size / ours), f"{rounded(tuned / ours)}×"]

    def commands(self) -> Iterator[Row]:
        for name, options in SHAPES.items():
            problem, size = options.split()[0], self.generate(options, 1000)
            subprocess.run(self.tool(f"solve {problem} input -o answers"), cwd=self.work, check=True)
            os.sync()
            solve, *others = self.best(
                self.tool(f"solve {problem}"), self.tool(f"validate {problem} --limits none"),
                self.tool(f"check {problem} input answers"), self.tool(f"gen {options} --size {int(size * 1e9)}"),
                ["sh", "-c", 'cat | "$0" solve "$1"', self.stonemill, problem], ["sh", "-c", "cat | cat"])
            peak = peak_mebibytes(self.tool(f"solve {problem} input"), self.work)
            yield [name, *(rounded(time / solve) for time in others), f"{peak:.0f}"]

    def small_jobs(self) -> Iterator[Row]:
        sample = HERE.parent / "data/ankgame/sample.in"
        yield ["the sample, best of 200", rounded(1e3 * min(self.once([*self.tool("solve ankgame"), sample]) for _ in range(200)))]
        (self.work / "many").mkdir()
        for number in range(1000):
            shutil.copy(sample, self.work / f"many/{number}.in")
        yield ["1,000 samples, into a new folder", rounded(1e3 * self.once(self.tool("solve ankgame many -o solved")))]

    def killers(self) -> Iterator[Row]:
        for victim in ("unordered-map", "median-of-three", "middle", "first"):
            killer, times = "unordered-map-killer" if victim == "unordered-map" else "quicksort-killer", []
            for profile in ("wide", killer):
                subprocess.run([*self.tool(f"gen ankgame --profile {profile} --cases 4 -o"), self.input], check=True)
                times.append(self.once([self.work / "victim", victim]))
            yield [victim, killer, *map(rounded, times)]

    def ladder(self, chart: Path) -> str:
        rivals = [word for peer in ("crates", "tuned", "plain") for word in ("--vs", f"./{peer} ankgame")]
        # A shape that no table has, so that no figure stands twice. With many runs, the whiskers leave out the outliers.
        command = self.tool(f"bench ankgame --profile heavy-tail --size {int(100e6 * self.scale)} --runs {5 * self.runs}")
        subprocess.run([*command, *rivals, "--svg", chart], cwd=self.work, check=True)
        return "## Where the time goes\n\n![Reading, scanning and solving the profile heavy-tail, beside the peers](chart.svg)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stonemill", type=Path)
    parser.add_argument("crates_peer", type=Path)
    parser.add_argument("oj_environment", type=Path)
    parser.add_argument("pyctd", type=Path)
    parser.add_argument("judges_environment", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the inputs' sizes")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sweep", type=int, metavar="SEED", help="print only the sweep, with this seed")
    parser.add_argument("--solver", action="store_true", help="measure only the solver, and leave out the other tables")
    arguments = parser.parse_args()
    stonemill = arguments.stonemill.resolve()
    results = stonemill.parent / "figures"
    results.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(stonemill, arguments.crates_peer, Path(work), arguments.scale, arguments.runs)
        if arguments.sweep is not None:
            bench.sweep(arguments.sweep)
            return
        peers = ["shape", "GB/s", "over tuned", "over crates", "over plain", "over one thread"]
        commands = ["shape", "validate", "check", "gen", "solve from a pipe", "a pipe alone", "peak MiB of solve"]
        sections = [
            ("# Figures\n\n`make bench` writes this page, and `make bench-solver` its part up to the chart, which is from one run."
             " The [method](performance.md) has a page of its own."),
            f"Measured on: {bench.machine()}.",
            bench.sweep(1),
            table("Six shapes of 1 GB", peers, bench.peers()),
            table("Other kinds of input", ["input", "GB/s", "over tuned"], bench.other_shapes()),
            table("Each command's time, over that of solving the same file", commands, bench.commands()),
            *Paths(stonemill, Path(work), arguments.scale).tables(),
            table("Small jobs", ["job", "ms"], bench.small_jobs()),
            bench.ladder(results / "chart.svg"),
        ]
        if not arguments.solver:
            sections += [
                *Sets(stonemill, arguments.oj_environment, Path(work), arguments.scale).tables(),
                *Packages(stonemill, arguments.judges_environment, Path(work), arguments.scale).tables(),
                *Scripts(stonemill, arguments.pyctd, Path(work), arguments.scale).tables(),
                *Loadtests(stonemill, Path(work), arguments.scale).tables(),
                *Disks(stonemill, Path(work), arguments.scale).tables(),
                table("The killer profiles, on four cases", ["victim", "profile", "s on wide", "s on the killer"], bench.killers()),
            ]
    (results / "figures.md").write_text("\n\n".join(sections) + "\n")
    print(f"\nWritten to {results}. To publish them, copy both files to docs/.")


if __name__ == "__main__":
    main()
