"""The frame of a probe in Python. It runs a right solution, and adds one action to it. frame.c describes the actions."""

import atexit
import mmap
import os
import sys
import time

MIB = 1 << 20


class Probe:
    def __init__(self, amount: float, must_pass: int, printed: int) -> None:
        self.amount = amount
        self.must_pass = must_pass
        self.printed = printed
        # The solution may close its standard output.
        self.stdout = os.dup(1)

    def work(self) -> None:
        """A step takes an interpreter about a hundred times as long as it takes C."""
        state = 1
        for _ in range(int(self.amount * 1e4)):
            state = (state * 1664525 + 1013904223) & 0xFFFFFFFF

    def time(self) -> None:
        while time.process_time() < self.amount:
            sum(range(20000))

    def sleep(self) -> None:
        time.sleep(self.amount)

    def memory(self) -> None:
        """A probe that must pass leaves room for the interpreter."""
        room = (80 if sys.implementation.name == "pypy" else 16) * self.must_pass
        blocks = []
        for _ in range(int(self.amount) - room):
            blocks.append(mmap.mmap(-1, MIB, mmap.MAP_PRIVATE))
            for at in range(0, MIB, 4096):
                blocks[-1][at] = 1
        for block in blocks:
            block.close()

    def fill(self, descriptor: int, filler: bytes, printed: int) -> None:
        while printed < self.amount * MIB:
            printed += os.write(descriptor, filler * 4095 + b"\n")

    def output(self) -> None:
        self.fill(self.stdout, b" ", self.printed)

    def noise(self) -> None:
        self.fill(2, b".", 0)

    def exit(self) -> None:
        os._exit(int(self.amount))

    def nonsense(self) -> None:
        os.write(self.stdout, b"?this-is-no-answer?\n")
        os._exit(0)

    def act(self, action: str) -> None:
        try:
            if not getattr(sys.stdout, "closed", False):
                sys.stdout.flush()
            getattr(self, action)()
        except OSError:
            # Python ignores an exception that comes while it exits.
            os._exit(1)

    def run(self, action: str, is_early: int, spared: "set[int]", solution: bytes) -> None:
        try:
            place = os.lseek(0, 0, os.SEEK_CUR)
            is_spared = os.lseek(0, 0, os.SEEK_END) in spared
            os.lseek(0, place, os.SEEK_SET)
        except OSError:
            is_spared = False
        if is_early and not is_spared:
            self.act(action)
        elif not is_spared:
            atexit.register(self.act, action)
        exec(compile(solution, "solution", "exec"), {"__name__": "__main__", "__file__": __file__})  # noqa: S102
