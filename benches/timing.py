"""What the benchmarks share: the shapes, timing whole processes, and tables."""
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

Command = Sequence[str | Path]
Row = Sequence[str]
SHAPES: dict[str, str] = {name: f"ankgame --profile {name}" for name in ("wide", "dups", "mixed", "tiny", "giant")}
SHAPES["pairs"] = "puppygm"
WIDE: str = SHAPES["wide"]


def rounded(value: float) -> str:
    """Two digits, since the noise of a shared machine leaves no more."""
    return f"{float(f'{value:.2g}'):.0f}" if value >= 9.95 else f"{value:#.2g}"


def table(title: str, columns: Row, rows: Iterator[Row]) -> str:
    lines = [f"## {title}", "", f"| {' | '.join(columns)} |", f"|---|{'---:|' * (len(columns) - 1)}"]
    print("\n".join(["", *lines]))
    for row in rows:
        lines.append(f"| {' | '.join(row)} |")
        print(lines[-1], flush=True)
    return "\n".join(lines)


def seconds(command: Command, folder: Path, stdin: Path = Path(os.devnull)) -> float:
    with stdin.open("rb") as source:
        start = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, check=True, cwd=folder)
        return time.perf_counter() - start


def peak_mebibytes(command: Command, folder: Path) -> float:
    """Read while it runs, since the count that `wait` gives starts from this script's own."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.001)
    return peak / 1024
