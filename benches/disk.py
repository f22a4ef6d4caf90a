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

from paths import Paths, main
from timing import Row, rounded, table

RUNS: int = 25
# fio's options for each method.
FIO: dict[str, str] = {
    "mmap": "--rw=read --ioengine=mmap",
    "read": "--rw=read --ioengine=sync",
    "direct": "--rw=read --ioengine=sync --direct=1",
    "uring": "--rw=read --ioengine=io_uring --iodepth=16",
    "uring-direct": "--rw=read --ioengine=io_uring --iodepth=16 --direct=1",
    "write": "--rw=write --ioengine=sync",
    "write-sync": "--rw=write --ioengine=sync --end_fsync=1",
    "write-direct": "--rw=write --ioengine=sync --direct=1",
}
# It moves nothing, so it shows what fio itself spends on a request.
NULL: str = "--rw=read --ioengine=null"
# stonemill times a run straight after an untimed one. This gives fio's warm reading the same start.
RAMP: str = "--time_based --ramp_time=100ms --runtime=100ms"
COLD: tuple[str, ...] = ("mmap", "read", "uring")
BLOCKS: dict[str, int] = {"4KiB": 4096, "128KiB": 1 << 17, "1MiB": 1 << 20}


def pinning(method: str) -> str:
    """Cores differ in how busy their neighbours are, so work that keeps one busy gets the same one in both tools.

    Direct I/O doesn't: on one core, its speed depends on which tool ran before. A pipe needs two.
    """
    return "" if "direct" in method or method == "pipe" else f"taskset -c {min(os.sched_getaffinity(0))}"


class Disks(Paths):
    def output(self, script: str) -> str:
        return subprocess.check_output(script, shell=True, cwd=self.work, text=True)

    def ours(self, method: str, block: int, file: str, cold: bool) -> float:
        options = f"--method {method} --block {block} --threads 1 --runs 1 --budget 1h {'--cold' if cold else ''}"
        # dd starts its buffer on a page.
        command = f"{pinning(method)} ./stonemill bench io {'--aligned' if method == 'pipe' else ''}"
        (row,) = json.loads(self.output(f"{command} {file} --dir . --json {options}"))["rows"]
        if row["status"] != "ok":
            raise SystemExit(f"{method}: {row['reason']}")
        return float(row["gb_per_second"])

    def theirs(self, method: str, block: int, file: str, cold: bool) -> float:
        size, writes = (self.work / file).stat().st_size, method.startswith("write")
        if method == "pipe":
            # Debian's fio 3.33 cannot read a pipe.
            return size / 1e9 / self.once(f"cat {file} | dd bs={block} iflag=fullblock status=none of=/dev/null")
        # fio's own dropping of the cache would count towards its time.
        fio = f"fio --name=job --filename={'written' if writes else file} --size={size} --bs={block} --invalidate=0"
        fio += f" {NULL if method == 'null' else FIO[method]} {'' if writes or cold or 'direct' in method else RAMP}"
        # Memory that was just freed is the quickest to fill, and stonemill too has an untimed run first.
        for _ in range(2 if writes or cold else 1):
            if cold:
                self.evict(file)
            report = self.output(f"{pinning(method)} {fio} --output-format=json")
            (self.work / "written").unlink(missing_ok=True)
        return float(json.loads(report)["jobs"][0]["write" if writes else "read"]["bw_bytes"]) / 1e9

    def beside_fio(self) -> Iterator[Row]:
        for file, mebibytes in (("large", 256), ("small", 8)):
            self.prepare(f"dd if=/dev/urandom of={file} bs=1M count={max(1, int(mebibytes * self.scale))} status=none")
        for method, cold in [(method, False) for method in (*FIO, "pipe")] + [(method, True) for method in COLD]:
            row = [f"`{method}`{', cold' if cold else ', beside `dd`' if method == 'pipe' else ''}"]
            for block in BLOCKS.values():
                # Small direct requests, one at a time, are a hundred times slower than the others.
                run = (method, block, "small" if method in ("direct", "write-direct") and block < 1 << 16 else "large", cold)
                ours, theirs = map(statistics.median, zip(*((self.ours(*run), self.theirs(*run)) for _ in range(RUNS))))
                row += [rounded(ours), f"{ours / theirs - 1:+.0%}".replace("-", "−")]
            yield row
        # It counts only with small blocks.
        null = statistics.median(self.theirs("null", BLOCKS["4KiB"], "large", False) for _ in range(RUNS))
        yield ["fio's `null`", rounded(null), *["-"] * (2 * len(BLOCKS) - 1)]

    def tables(self) -> list[str]:
        columns = ["method", *(column for block in BLOCKS for column in (f"{block}: GB/s", "beside fio's"))]
        text = table("`bench io` beside fio", columns, self.beside_fio())
        shutil.rmtree(self.work)
        return [text]


if __name__ == "__main__":
    main(Disks, __doc__)
