"""perfregion run python3 words.py"""

import random
from collections import Counter

import perfregion


@perfregion.region
def make_words(count: int) -> list[str]:
    generator = random.Random(1)
    return ["".join(generator.choices("abcd", k=6)) for _ in range(count)]


words = make_words(100_000)
with perfregion.region("count", ops=len(words)):
    counts = Counter(words)
print(len(counts), "different words")
