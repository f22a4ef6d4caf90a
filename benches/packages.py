#!/usr/bin/env python3
"""A package of many small tests, beside BAPCtools: packages.py STONEMILL JUDGES_ENVIRONMENT [--scale 1.0]

figures.py includes the table. It needs g++, and the environment that scripts/install-judges makes.
"""
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from paths import Paths, main
from timing import Row, rounded, table

TESTS: int = 300
SOURCE: str = '#include <cstdio>\nint main() {{ int n; scanf("%d", &n); printf("%d\\n", {}); }}\n'
FILES: dict[str, str] = {
    "problem.yaml": "problem_format_version: 2025-09\nname: Double\nuuid: 3d1f8a52-6c0e-4b7d-9a14-2e5c7b9f0d36\nlimits: {time_limit: 1}\n",
    "statement/problem.en.tex": "\\problemname{Double}\n",
    "input_validators/input.ctd": "INT(0, 10^6) NEWLINE\n",
    "submissions/accepted/product.cpp": SOURCE.format("2 * n"),
    "submissions/accepted/sum.cpp": SOURCE.format("n + n"),
    "submissions/wrong_answer/square.cpp": SOURCE.format("n * n"),
}


class Packages(Paths):
    def __init__(self, stonemill: Path, judges: Path, parent: Path, scale: float) -> None:
        super().__init__(stonemill, parent, scale)
        self.bt = judges.resolve() / "bin/bt"

    def write_package(self) -> None:
        files = dict(FILES)
        for number in range(TESTS):
            stem = f"data/{'secret' if number else 'sample'}/{number:03}"
            files |= {f"{stem}.in": f"{number}\n", f"{stem}.ans": f"{2 * number}\n"}
        for name, text in files.items():
            path = self.work / "double" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        os.sync()

    def rows(self) -> Iterator[Row]:
        self.write_package()
        caches = f"export XDG_CACHE_HOME={self.work}/cache TMPDIR={self.work}"
        for jobs in (1, 2):
            ours = f"{caches}; ./stonemill run double --jobs {jobs}"
            theirs = f"{caches}; cd double; {self.bt} run --no-generate -j {jobs} -B 2>&1"
            # The first of the runs fills each tool's cache, and so is never the best.
            mine, other = self.best(ours, theirs, runs=4)
            yield [str(jobs), rounded(mine), rounded(other), rounded(other / mine)]

    def tables(self) -> list[str]:
        columns = ["jobs", "`run`, s", "`bt run`, s", "times as fast"]
        tables = [table(f"A package of {TESTS} small tests", columns, self.rows())]
        shutil.rmtree(self.work)
        return tables


if __name__ == "__main__":
    main(Packages, __doc__, "judges_environment")
