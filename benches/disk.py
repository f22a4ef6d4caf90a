#!/usr/bin/env python3
"""`bench io` beside fio, in alternating runs on one file: disk.py STONEMILL [--scale 1.0]

figures.py includes the table. It measures the disk of the temporary folder.
"""
import json
import os
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from paths import Paths, main
from timing import Row, rounded, table

RUNS: int = 15
# fio's options for each method.
FIO: dict[str, str] = {
    "mmap": "--ioengine=mmap",
    "read": "--ioengine=sync",
    "direct": "--ioengine=sync --direct=1",
    "uring": "--ioengine=io_uring --iodepth=16",
    "uring-direct": "--ioengine=io_uring --iodepth=16 --direct=1",
    "write": "--ioengine=sync",
    "write-sync": "--ioengine=sync --end_fsync=1",
    "write-direct": "--ioengine=sync --direct=1",
    "fsync": "--ioengine=sync --fsync=1",
    # It moves nothing, so it shows what fio itself spends on a request.
    "null": "--ioengine=null",
}
# stonemill times a run after an untimed one. This gives fio's warm reading the same start.
RAMP: str = "--time_based --ramp_time=100ms --runtime=100ms"
BLOCKS: dict[str, int] = {"4KiB": 4096, "128KiB": 1 << 17, "1MiB": 1 << 20}
MEBIBYTES: dict[str, int] = {"large": 256, "small": 8}


class Work(NamedTuple):
    method: str
    cold: bool = False
    random: bool = False

    @property
    def writes(self) -> bool:
        return self.method.startswith("write") or self.method == "fsync"

    def title(self) -> str:
        notes = {"cold": self.cold, "random": self.random, "beside `dd`": self.method == "pipe"}
        return ", ".join([f"`{self.method}`", *(note for note, applies in notes.items() if applies)])

    def file(self, block: int) -> str:
        """Small requests that wait for the disk one at a time are a hundred times slower than the others."""
        return "small" if self.method in ("direct", "write-direct", "fsync") and block < 1 << 16 else "large"

    def pinning(self) -> str:
        """Cores differ in how busy their neighbours are, so work that keeps one busy gets the same one in both tools.

        Direct I/O doesn't: on one core, its speed depends on which tool ran before. A pipe needs two.
        """
        return "" if "direct" in self.method or self.method == "pipe" else f"taskset -c {min(os.sched_getaffinity(0))}"


WORKS: list[Work] = [
    *(Work(method) for method in (*FIO, "pipe") if method != "null"),
    *(Work(method, cold=True) for method in ("mmap", "read", "uring")),
    *(Work(method, random=True) for method in ("direct", "uring-direct", "write-direct")),
]


class Disks(Paths):
    def output(self, script: str) -> str:
        return subprocess.check_output(script, shell=True, cwd=self.work, text=True)

    def ours(self, work: Work, block: int) -> float:
        file = work.file(block)
        target = f"--dir . --size {(self.work / file).stat().st_size}" if work.writes else file
        options = f"--method {work.method} --block {block} --threads 1 --runs 1 --budget 1h --json"
        options += f" --pattern {'random' if work.random else 'sequential'} {'--cold' if work.cold else ''}"
        (row,) = json.loads(self.output(f"{work.pinning()} ./stonemill bench io {target} {options}"))["rows"]
        return float(row["gb_per_second"])

    def theirs(self, work: Work, block: int) -> float:
        file = work.file(block)
        size = (self.work / file).stat().st_size
        if work.method == "pipe":
            # Debian's fio 3.33 cannot read a pipe.
            return size / 1e9 / self.once(f"cat {file} | dd bs={block} iflag=fullblock status=none of=/dev/null")
        direction = "write" if work.writes else "read"
        is_warm = not (work.writes or work.cold or "direct" in work.method)
        # fio's own dropping of the cache would count towards its time.
        fio = f"fio --name=job --filename={'written' if work.writes else file} --size={size} --bs={block}"
        fio += f" --iomem_align=4096 --invalidate=0 --rw={'rand' if work.random else ''}{direction}"
        fio += f" {FIO[work.method]} {RAMP if is_warm else ''}"
        # Memory that was just freed is the quickest to fill, and stonemill too has an untimed run first.
        for _ in range(2 if work.writes or work.cold else 1):
            if work.cold:
                self.evict(file)
            report = self.output(f"{work.pinning()} {fio} --output-format=json")
            (self.work / "written").unlink(missing_ok=True)
        return float(json.loads(report)["jobs"][0][direction]["bw_bytes"]) / 1e9

    def beside_fio(self) -> Iterator[Row]:
        for file, mebibytes in MEBIBYTES.items():
            self.prepare(f"dd if=/dev/urandom of={file} bs=1M count={max(1, int(mebibytes * self.scale))} status=none")
        for work in WORKS:
            row = [work.title()]
            for block in BLOCKS.values():
                if (work.random or work.method == "fsync") and block > BLOCKS["4KiB"]:
                    row += ["-", "-"]
                    continue
                pairs = [(self.ours(work, block), self.theirs(work, block)) for _ in range(RUNS)]
                ours, theirs = map(statistics.median, zip(*pairs))
                row += [rounded(ours), f"{ours / theirs - 1:+.0%}".replace("-", "−")]
            yield row
        # It counts only with small blocks.
        null = statistics.median(self.theirs(Work("null"), BLOCKS["4KiB"]) for _ in range(RUNS))
        yield ["fio's `null`", rounded(null), *["-"] * (2 * len(BLOCKS) - 1)]

    def tables(self) -> list[str]:
        columns = ["method", *(column for block in BLOCKS for column in (f"{block}: GB/s", "beside fio's"))]
        text = table("`bench io` beside fio", columns, self.beside_fio())
        shutil.rmtree(self.work)
        return [text]


if __name__ == "__main__":
    main(Disks, __doc__)
