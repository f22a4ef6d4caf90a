#!/usr/bin/env python3
"""The Kattis format's default output validator, for a judge that has another."""

import os
import re
import sys
from decimal import Context, Decimal, setcontext
from itertools import zip_longest

NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?")


def tolerance(flags: list[str], kind: str) -> Decimal:
    """The last bound of this kind, or -1, which no error is within."""
    names = ("float_tolerance", f"float_{kind}_tolerance")
    return Decimal(([value for place, value in enumerate(flags[1:]) if flags[place] in names] or ["-1"])[-1])


def first_difference(answer: bytes, output: bytes, flags: list[str]) -> str:
    absolute, relative = tolerance(flags, "absolute"), tolerance(flags, "relative")
    if "case_sensitive" not in flags:
        answer, output = answer.lower(), output.lower()
    for place, (expected, found) in enumerate(zip_longest(answer.split(), output.split(), fillvalue=b""), 1):
        if expected == found:
            continue
        if NUMBER.fullmatch(expected) and NUMBER.fullmatch(found):
            right = Decimal(expected.decode())
            error = abs(Decimal(found.decode()) - right)
            if error <= absolute or (relative >= 0 and error <= relative * abs(right)):
                continue
        return f"word {place}: expected {expected[:40]!r}, found {found[:40]!r}"
    if "space_change_sensitive" in flags and re.split(rb"\S+", answer) != re.split(rb"\S+", output):
        return "the whitespace differs"
    return ""


def main() -> int:
    _, answer, feedback, *flags = sys.argv[1:]
    # With this many digits, no difference of two such numbers is rounded.
    setcontext(Context(prec=100_000))
    with open(answer, "rb") as file:
        difference = first_difference(file.read(), sys.stdin.buffer.read(), flags)
    with open(os.path.join(feedback, "judgemessage.txt"), "w", encoding="utf-8") as message:
        message.write(difference)
    return 43 if difference else 42


if __name__ == "__main__":
    sys.exit(main())
