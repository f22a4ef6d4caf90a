"""The shapes of the sweep: some that are hard to solve fast, and more drawn at random. shapes.cpp writes them."""
import random

# The range of N, the law of the piles, and the spelling.
Shape = tuple[str, str, str]
HARD: list[Shape] = [
    ("pairs", "upto:10000", "zeros"), ("pairs", "upto:10000", "plus"), ("1000-1000", "upto:10000000000", "zeros"),
    ("1-1", "upto:1", "plain"), ("9-9", "upto:2", "plain"), ("9-16", "upto:10000000000", "plain"),
    ("199-199", "upto:1", "plain"), ("100000-100000", "upto:100000", "plain"), ("100000-100000", "few:3", "plain"),
    ("100000-100000", "ones:50", "plain"), ("530000-530000", "near:100000", "plain"), ("530000-530000", "wide:50", "plain"),
]
DRAWN: int = 18


def drawn(rng: random.Random) -> Shape:
    high = int(10 ** rng.uniform(0.5, 6.5))
    piles = rng.choice([
        *(f"upto:{10 ** rng.randint(1, digits)}" for digits in (6, 9, 18)), f"upto:{high}", f"few:{rng.choice([2, 30, 3000])}",
        f"near:{10 ** rng.randint(3, 18)}", f"ones:{rng.randint(5, 95)}", f"wide:{rng.randint(5, 95)}", "tail", "sorted", "twice",
    ])
    return f"{rng.choice([1, high])}-{high}", piles, rng.choice(["plain"] * 6 + ["crlf", "columns"])


def shapes(seed: int) -> list[Shape]:
    rng = random.Random(seed)
    return HARD + [drawn(rng) for _ in range(DRAWN)]
