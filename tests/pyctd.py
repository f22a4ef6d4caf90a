#!/usr/bin/env python3
"""Compares verdicts with pyctd's, on what `gen` makes and on damaged copies: pyctd.py STONEMILL PYCTD SCRIPT...

pyctd must also accept each script's tests under the script that `infer` writes for them.
"""
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The profile `max` would be megabytes, which take pyctd too long to damage.
DAMAGED_COPIES: dict[str, int] = {"min": 4, "small": 16, "edges": 6, "uniform": 2, "max": 0}
INSERTED: list[bytes] = [b" ", b"\n", b"\r", b"\t", b"0", b"9", b"-", b"+", b".", b"e", b"a", b"000000"]


def damage(text: bytes, draw: random.Random) -> bytes:
    """Adds or drops a byte, or moves a number by one, or puts another of the text's words in a word's place."""
    words = list(re.finditer(rb"\S+", text))
    word, at = draw.choice(words), draw.randrange(len(text))
    nearby = re.sub(rb"\d{1,40}", lambda number: b"%d" % (int(number[0]) + draw.choice([-1, 1])), word[0], count=1)
    start, end, new = draw.choice([
        (at, at, draw.choice(INSERTED)),
        (at, at + 1, b""),
        (*word.span(), nearby),
        (*word.span(), draw.choice(words)[0]),
    ])
    return text[:start] + new + text[end:]


def compare(stonemill: str, pyctd: str, script: str) -> Counter[str]:
    draw, counts = random.Random(1), Counter[str]()
    for profile, copies in DAMAGED_COPIES.items():
        legal = subprocess.check_output([stonemill, "gen", script, "--profile", profile])
        for text in [legal, *(damage(legal, draw) for _ in range(copies))]:
            ours, theirs = (
                subprocess.run(command, input=text, capture_output=True, check=False)
                for command in ([stonemill, "validate", script], [pyctd, script])
            )
            is_agreed = ours.returncode == theirs.returncode and ours.returncode in ([0] if text is legal else [0, 1])
            counts["differ" if not is_agreed else "invalid" if ours.returncode else "valid"] += 1
            if not is_agreed:
                print(f"{script}, {profile}: {text[:300]!r}\n  ours: {ours.stderr!r}\n  pyctd: {theirs.stderr[-300:]!r}")
    return counts + compare_inferred(stonemill, pyctd, script)


def compare_inferred(stonemill: str, pyctd: str, script: str) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        tests = [Path(folder, f"{seed}.in") for seed in range(4)]
        for seed, test in enumerate(tests):
            subprocess.check_call([stonemill, "gen", script, "--profile", "small", "--seed", str(seed), "-o", test])
        inferred = Path(folder, "inferred.ctd")
        subprocess.check_call([stonemill, "infer", *tests, "-o", inferred])
        results = [subprocess.run([pyctd, inferred, test], capture_output=True, check=False) for test in tests]
        for result in (result for result in results if result.returncode):
            print(f"{script}, inferred as:\n{inferred.read_text()}  pyctd: {result.stderr[-300:]!r}")
        return Counter("differ" if result.returncode else "valid" for result in results)


def main() -> None:
    stonemill, pyctd, *scripts = sys.argv[1:]
    with ThreadPoolExecutor(2) as pool:
        counts = sum(pool.map(lambda script: compare(stonemill, pyctd, script), scripts), Counter[str]())
    print(f"pyctd, on {len(scripts)} scripts: {counts['valid']} valid, {counts['invalid']} invalid, {counts['differ']} differ")
    sys.exit(counts["differ"] > 0 or counts["valid"] == 0 or counts["invalid"] == 0)


if __name__ == "__main__":
    main()
