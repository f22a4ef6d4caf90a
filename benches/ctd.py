#!/usr/bin/env python3
"""Validating and generating with the scripts in benches/scripts: ctd.py STONEMILL PYCTD [--scale 1.0]

figures.py includes the table. It needs g++.
"""
import shutil
from collections.abc import Iterator
from pathlib import Path

from paths import Paths, main
from timing import SHAPES, Row, peak_mebibytes, rounded, table

HERE: Path = Path(__file__).resolve().parent
# Each script's input in MB, and the built-in shape that is most like it, if it is only loops of integers.
SCRIPTS: dict[str, tuple[int, str | None]] = {
    "list": (500, "wide"),
    "edges": (500, "wide"),
    "cases": (500, "ankgame --profile wide --max-n 10"),
    "asserts": (100, None),
    "arrays": (100, None),
    "unique": (30, None),
    "words": (100, None),
    "names": (30, None),
    "floats": (100, None),
}
PYCTD_MEGABYTES: int = 5


class Scripts(Paths):
    def __init__(self, stonemill: Path, pyctd: Path, parent: Path, scale: float) -> None:
        super().__init__(stonemill, parent, scale)
        self.pyctd = pyctd.absolute()

    def bytes_of(self, name: str) -> int:
        return (self.work / name).stat().st_size

    def row(self, name: str, megabytes: int, shape: str | None) -> Row:
        shutil.copy(HERE / "scripts" / f"{name}.ctd", self.work)
        generate, validate = f"./stonemill gen {name}.ctd {self.size(megabytes)}", f"./stonemill validate {name}.ctd test"
        self.prepare(f"{generate} -o test; ./stonemill gen {name}.ctd {self.size(PYCTD_MEGABYTES)} -o small")
        # Each job, with the file whose bytes it handles.
        jobs = {
            "validate": (validate, "test"),
            "pyctd": (f"{self.pyctd} {name}.ctd < small", "small"),
            "C++": (f"./validator {name} < test", "test"),
            "gen": (generate, "test"),
        }
        if shape is not None:
            game = SHAPES.get(shape, shape)
            jobs["built-in gen"] = (f"./stonemill gen {game} {self.size(megabytes)}", "game")
            jobs["built-in"] = (f"./stonemill validate {game.split()[0]} game --limits none", "game")
            self.prepare(f"{jobs['built-in gen'][0]} -o game")
        times = self.best(*(script for script, _ in jobs.values()), runs=3)
        speed = {job: self.bytes_of(file) / time / 1e9 for (job, (_, file)), time in zip(jobs.items(), times)}

        def ratio(job: str, other: str) -> str:
            return rounded(speed[job] / speed[other]) if job in speed else "-"

        return [
            name, rounded(speed["validate"]), f"{ratio('validate', 'pyctd')}×", f"{ratio('validate', 'C++')}×",
            ratio("built-in", "validate"), f"{peak_mebibytes(validate.split(), self.work):.0f}",
            rounded(speed["gen"]), ratio("built-in gen", "gen"),
        ]

    def rows(self) -> Iterator[Row]:
        self.prepare(f"g++ -O2 -o validator {HERE}/peers/validator.cpp")
        return (self.row(name, *input) for name, input in SCRIPTS.items())

    def tables(self) -> list[str]:
        checking = ["`validate`, GB/s", "over `pyctd`", "over C++", "time, over built-in", "peak MiB"]
        tables = [table("Scripts", ["script", *checking, "`gen`, GB/s", "time, over built-in"], self.rows())]
        shutil.rmtree(self.work)
        return tables


if __name__ == "__main__":
    main(Scripts, __doc__, "pyctd")
