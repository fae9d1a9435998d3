"""Work for python3 under bench/auto: calls, dictionaries, strings and a sort, as many times as it is told."""

import sys
from collections import Counter


def word(number: int) -> str:
    return f"w{number * 7919 % 10007}"


def collatz(number: int) -> int:
    steps = 0
    while number != 1:
        number = 3 * number + 1 if number % 2 else number // 2
        steps += 1
    return steps


for _ in range(int(sys.argv[1])):
    words = [word(number) for number in range(1_000_000)]
    print(Counter(words).most_common(1), sorted(words)[0], max(map(collatz, range(1, 60_000))))
