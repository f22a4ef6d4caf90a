#!/usr/bin/env python3
"""Right: the first player loses exactly when both stacks are odd."""


def winner(a: int, b: int) -> str:
    return "Vanka" if a % 2 == 1 and b % 2 == 1 else "Tuzik"


for _ in range(int(input())):
    print(winner(*map(int, input().split())))
