#!/usr/bin/env python3
"""Measure every figure of docs/figures.md: figures.py STONEMILL CRATES_PEER [--scale 1.0] [--runs 3]

It writes figures.md and chart.svg to the folder `figures` beside the binary. Programs are timed
as whole processes, in turn, with their output discarded. The best run of each counts.
"""
import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from paths import Paths
from timing import SHAPES, WIDE, Command, Row, peak_mebibytes, seconds, table

HERE: Path = Path(__file__).resolve().parent
Rewrite = Callable[[bytes], bytes]
OTHER_SHAPES: list[tuple[str, str, Rewrite | None]] = [
    ("wide, for comparison", WIDE, None),
    ("wide, with CRLF", WIDE, lambda text: text.replace(b"\n", b"\r\n")),
    ("wide, all on one line", WIDE, lambda text: text.replace(b"\n", b" ")),
    ("tiny, all on one line", SHAPES["tiny"], lambda text: text.replace(b"\n", b" ")),
    ("up to 6 wide piles a case", "ankgame --max-n 6", None),
    ("up to 60 wide piles a case", "ankgame --max-n 60", None),
    ("up to 60 piles up to 100", "ankgame --max-n 60 --max-value 100", None),
    ("18-digit piles", f"{WIDE} --max-value 999999999999999999", None),
    *((name, f"ankgame --profile {name}", None) for name in ("heavy-tail", "twice", "all-equal", "unordered-map-killer")),
]


class Bench:
    def __init__(self, stonemill: Path, crates_peer: Path, work: Path, scale: float, runs: int) -> None:
        self.stonemill, self.work, self.scale, self.runs = stonemill, work, scale, runs
        self.input: Path = work / "input"
        for source in (HERE / "peers/plain.cpp", HERE / "peers/tuned.cpp", HERE / "victims/victim.cpp"):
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
            speeds = [size / ours, size / crates, size / tuned]
            yield [name, *(f"{speed:.2f}" for speed in speeds), f"{plain:.3f}", f"{tuned / ours:.1f}×", f"{alone / ours:.2f}×"]

    def other_shapes(self) -> Iterator[Row]:
        for name, options, rewrite in OTHER_SHAPES:
            size = self.generate(options, 300, rewrite)
            ours, tuned = self.best(self.tool("solve ankgame"), self.checked("tuned", "ankgame"))
            yield [name, f"{size / ours:.2f}", f"{tuned / ours:.1f}×"]

    def commands(self) -> Iterator[Row]:
        for name, options in SHAPES.items():
            problem, size = options.split()[0], self.generate(options, 1000)
            subprocess.run(self.tool(f"solve {problem} input -o answers"), cwd=self.work, check=True)
            os.sync()
            times = self.best(
                self.tool(f"solve {problem}"), self.tool(f"validate {problem} --limits none"),
                self.tool(f"check {problem} input answers"), self.tool(f"gen {options} --size {int(size * 1e9)}"),
                ["sh", "-c", 'cat | "$0" solve "$1"', self.stonemill, problem], ["sh", "-c", "cat | cat"])
            peak = peak_mebibytes(self.tool(f"solve {problem} input"), self.work)
            yield [name, *(f"{size / time:.2f}" for time in times), f"{peak:.0f}"]

    def small_jobs(self) -> Iterator[Row]:
        sample = HERE.parent / "data/ankgame/sample.in"
        yield ["the sample, best of 200", f"{1e3 * min(self.once([*self.tool('solve ankgame'), sample]) for _ in range(200)):.1f}"]
        (self.work / "many").mkdir()
        for number in range(1000):
            shutil.copy(sample, self.work / f"many/{number}.in")
        yield ["1,000 samples, into a new folder", f"{1e3 * self.once(self.tool('solve ankgame many -o solved')):.0f}"]

    def killers(self) -> Iterator[Row]:
        for victim in ("unordered-map", "median-of-three", "middle", "first"):
            killer, times = "unordered-map-killer" if victim == "unordered-map" else "quicksort-killer", []
            for profile in ("wide", killer):
                subprocess.run([*self.tool(f"gen ankgame --profile {profile} --cases 4 -o"), self.input], check=True)
                times.append(self.once([self.work / "victim", victim]))
            yield [victim, killer, *(f"{time:.2f}" for time in times)]

    def ladder(self, chart: Path) -> str:
        rivals = [word for peer in ("crates", "tuned", "plain") for word in ("--vs", f"./{peer} ankgame")]
        command = self.tool(f"bench {WIDE} --size {int(100e6 * self.scale)} --runs {self.runs} --markdown")
        report = subprocess.check_output([*command, *rivals, "--svg", chart], cwd=self.work, text=True).strip()
        print(report)
        return f"## Where the time goes\n\n![The table below, as a chart](chart.svg)\n\n{report}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stonemill", type=Path)
    parser.add_argument("crates_peer", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the inputs' sizes")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    stonemill = arguments.stonemill.resolve()
    results = stonemill.parent / "figures"
    results.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(stonemill, arguments.crates_peer, Path(work), arguments.scale, arguments.runs)
        peers = ["shape", "stonemill", "crates", "tuned", "plain", "over tuned", "all threads over one"]
        commands = ["shape", "solve", "validate", "check", "gen", "solve from a pipe", "a pipe alone", "peak MiB"]
        sections = [
            "# Figures\n\n`make bench` writes this page. [Performance](performance.md) gives the method.",
            table("Solving beside the peers, in GB/s", peers, bench.peers()),
            table("Other kinds of input", ["input", "GB/s", "over tuned"], bench.other_shapes()),
            table("Each command, in GB/s of input", commands, bench.commands()),
            *Paths(stonemill, Path(work), arguments.scale).tables(),
            table("Small jobs", ["job", "ms"], bench.small_jobs()),
            table("The killer profiles, on four cases", ["victim", "profile", "s on wide", "s on the killer"], bench.killers()),
            bench.ladder(results / "chart.svg"),
        ]
    (results / "figures.md").write_text("\n\n".join(sections) + "\n")
    print(f"\nWritten to {results}. To publish them, copy both files to docs/.")


if __name__ == "__main__":
    main()
