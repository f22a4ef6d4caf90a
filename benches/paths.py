#!/usr/bin/env python3
"""The ways that files arrive and leave, and what they leave serial: paths.py STONEMILL [--scale 1.0]

figures.py includes both tables. It needs igzip, bgzip, zstd, pzstd and pigz.
"""
import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import SHAPES, WIDE, Row, peak_mebibytes, rounded, seconds, table

RUNS: int = 5
CORES: int = os.cpu_count() or 1
# A file, the command that makes it, and the fastest that unpacks it.
PACKED: dict[str, tuple[str, str, str]] = {
    "gzip": ("in.gz", "pigz -c", "igzip -dc"),
    "BGZF": ("in.bgz", f"bgzip -c -@ {CORES}", f"bgzip -dc -@ {CORES}"),
    "zstd": ("in.zst", "zstd -qc", "zstd -qdc"),
    "zstd in frames": ("in.pzst", "pzstd -qc", f"pzstd -qdc -p {CORES}"),
}
PARTS: tuple[str, ...] = ("join", "read", "write", "giants")


def projected_speed_up(serial: dict[str, float], work: float, cores: int) -> float:
    """Joining, reading and writing each run beside all else. A giant's serial time adds to the rest."""
    return 1 / (serial["giants"] + max(serial["join"], serial["read"], serial["write"], (work - serial["giants"]) / cores))


class Paths:
    def __init__(self, stonemill: Path, parent: Path, scale: float) -> None:
        self.work, self.scale = parent / "paths", scale
        self.work.mkdir()
        (self.work / "stonemill").symlink_to(stonemill)

    def size(self, megabytes: int) -> str:
        return f"--size {int(megabytes * self.scale * 1e6)}"

    def prepare(self, script: str) -> None:
        """Files are synced, so that no write-back disturbs a timing."""
        subprocess.run(script, shell=True, check=True, cwd=self.work)
        os.sync()

    def evict(self, name: str) -> None:
        with (self.work / name).open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def once(self, script: str) -> float:
        """A script that starts with `cold` runs with `large` out of the page cache."""
        if script.startswith("cold "):
            self.evict("large")
        return seconds(["sh", "-c", script.removeprefix("cold ")], self.work)

    def best(self, *scripts: str, runs: int = RUNS) -> list[float]:
        return [min(times) for times in zip(*([self.once(script) for script in scripts] for _ in range(runs)))]

    def compare(self, name: str, bound: str, ours: str, *others: str) -> Row:
        """The slowest of `others` is the bound."""
        mine, *theirs = self.best(ours, *others)
        peak = peak_mebibytes(ours.removeprefix("cold ").split(), self.work)
        return [name, bound, rounded(mine / max(theirs)), f"{peak:.0f}"]

    def beside_bounds(self) -> Iterator[Row]:
        solve, gen = "./stonemill solve ankgame", f"./stonemill gen ankgame {self.size(100)}"
        self.prepare(f"./stonemill gen {WIDE} {self.size(1000)} -o large; ./stonemill gen {WIDE} {self.size(300)} -o in")
        for name, ours in (("a cold file", f"{solve} large"), ("a cold file, `--io read`", f"{solve} large --io read")):
            yield self.compare(name, "the slower of cold `cat` and a warm solve", f"cold {ours}", "cold cat large", ours)
        (self.work / "large").unlink()
        for name, (file, pack, unpack) in PACKED.items():
            self.prepare(f"{pack} in > {file}")
            yield self.compare(name, f"`{unpack.split()[0]} -d`", f"{solve} {file}", f"{unpack} {file}")
        yield self.compare("writing gzip", "a pipe into `pigz -2`", f"{gen} -o out.gz", f"{gen} | pigz -2 > out.gz")
        yield self.compare("`--threads 256`", "a thread a core", f"{solve} in --threads 256", f"{solve} in")

        mixed = "./stonemill gen ankgame --profile mixed"
        self.prepare(f"mkdir many; for n in $(seq 100); do {mixed} {self.size(3)} --seed $n -o many/$n.in; done")
        self.prepare(f"{mixed} {self.size(300)} -o one")
        yield self.compare("100 files of 3 MB", "one file of as much", f"{solve} many", f"{solve} one")

        self.prepare(f"./stonemill gen puppygm {self.size(300)} -o one --answers lf; sed 's/$/\\r/' lf > crlf")
        check = "./stonemill check puppygm one"
        yield self.compare("`check` on CRLF", "on LF", f"{check} crlf", f"{check} lf")

    def serial_row(self, name: str, problem: str, file: str, threads: int = 1) -> Row:
        """The parts are those of a run on `threads`, as shares of a run on one."""
        command = f"./stonemill bench {problem} {file} --json --rows write --runs 3 --threads {threads} --dir ."
        runs = json.loads(subprocess.check_output(command.split(), cwd=self.work))["rows"]
        alone, last = runs[0]["median_seconds"], runs[-1]
        serial = {part: last["serial_seconds"][part] / alone for part in PARTS}
        work = 1.0 if threads == 1 else (last["user_seconds"] + last["system_seconds"]) / alone
        speed_ups = (projected_speed_up(serial, work, cores) for cores in (16, 64))
        return [name, *(f"{serial[part]:.{1 if serial[part] < 0.1 else 0}%}" for part in PARTS), *(f"{rounded(speed_up)}×" for speed_up in speed_ups)]

    def serial_parts(self) -> Iterator[Row]:
        for name, options in SHAPES.items():
            self.prepare(f"./stonemill gen {options} {self.size(300)} -o one")
            yield self.serial_row(name, options.split()[0], "one")
        self.prepare(f"./stonemill gen {WIDE} {self.size(100)} -o in")
        for name, (file, pack, _) in PACKED.items():
            self.prepare(f"{pack} in > {file}")
            # One long gzip member is decoded in parallel only from four threads on, and at a price.
            yield self.serial_row(f"wide, {name}", "ankgame", file, 4 if name == "gzip" else 1)

    def tables(self) -> list[str]:
        paths = ["path", "its bound", "time, over the bound's", "peak MiB"]
        serial = ["input", *PARTS, "projected, 16 cores", "projected, 64 cores"]
        tables = [
            table("Cold, compressed and many files", paths, self.beside_bounds()),
            table("Serial parts, and a projection for many cores", serial, self.serial_parts()),
        ]
        shutil.rmtree(self.work)
        return tables


def main(benchmark: Callable[..., Paths], description: str | None, *tools: str) -> None:
    """Measures one benchmark alone. It gets the path of each of `tools` after stonemill's."""
    parser = argparse.ArgumentParser(description=description)
    for name in ("stonemill", *tools):
        parser.add_argument(name, type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the large inputs' sizes")
    arguments = parser.parse_args()
    paths = [getattr(arguments, name) for name in tools]
    with tempfile.TemporaryDirectory() as work:
        benchmark(arguments.stonemill.resolve(), *paths, Path(work), arguments.scale).tables()


if __name__ == "__main__":
    main(Paths, __doc__)
