#!/usr/bin/env python3
"""Right: sums the orders with an even number of leading ones."""
import sys
from collections import Counter

P: int = 1_000_000_007
fact: list[int] = [1]
inv_fact: list[int] = [1]


def extend_tables(n: int) -> None:
    old = len(fact)
    if n < old:
        return
    for i in range(old, n + 1):
        fact.append(fact[-1] * i % P)
    inverses = [pow(fact[n], P - 2, P)]
    for i in range(n, old, -1):
        inverses.append(inverses[-1] * i % P)
    inv_fact.extend(reversed(inverses))


def solve(piles: list[bytes]) -> int:
    n, ones = len(piles), piles.count(b"1")
    if ones == n:
        return n % 2
    extend_tables(n)
    weight = n - ones
    for size, count in Counter(piles).items():
        if count > 1 and size != b"1":
            weight = weight * inv_fact[count] % P
    return sum(fact[n - lead - 1] * inv_fact[ones - lead] % P for lead in range(0, ones + 1, 2)) % P * weight % P


def main() -> None:
    read_line = sys.stdin.buffer.readline
    for _ in range(int(read_line())):
        read_line()
        print(solve(read_line().split()))


main()
