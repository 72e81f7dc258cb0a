"""The order in which examples are learnt. It follows from the seed alone, so a run can be taken up at any step."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

GROUPED = 50  # batches are sorted by length so many at a time, so that little of each is padding


def steps_in_epoch(examples: int, batch: int) -> int:
    return math.ceil(examples / batch)


def batches(lengths: Sequence[int], batch: int, seed: int) -> Iterator[list[int]]:
    """Endless full batches of places. An epoch has every example, and a few twice to fill its last batch."""
    for epoch in itertools.count():
        chance = random.Random(f"{seed} {epoch}")
        shuffled = chance.sample(range(len(lengths)), len(lengths))
        places = list(itertools.islice(itertools.cycle(shuffled), steps_in_epoch(len(lengths), batch) * batch))
        for start in range(0, len(places), GROUPED * batch):
            group = sorted(places[start : start + GROUPED * batch], key=lengths.__getitem__)
            cut = [group[first : first + batch] for first in range(0, len(group), batch)]
            yield from chance.sample(cut, len(cut))
