"""Group texts for a model to read at once."""

from collections.abc import Iterator, Sequence


def by_length(lengths: Sequence[int], room: int) -> Iterator[list[int]]:
    """Every place once, in batches of like length, so that little is padding. Each has `room` tokens, or one text."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[place] > room:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
