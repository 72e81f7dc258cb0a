"""Draw a dependency tree, a word to a line, in the sentence's order."""

from collections.abc import Iterator, Sequence


def draw_tree(labels: Sequence[str], heads: Sequence[int]) -> Iterator[str]:
    """A head is a word's number, from 1, or 0 for the root. A word's dependents stand above and below it."""
    waiting = [(heads.index(0) + 1, "", "", "")]  # a word, and the margins above it, beside it and below it
    while waiting:
        word, above, beside, below = waiting.pop()
        if word < 0:
            yield beside + labels[-word - 1]
            continue
        own = [number for number, head in enumerate(heads, 1) if head == word]
        parts = [(-word, "", beside, "")]
        for one in own:
            margin, is_outer = above if one < word else below, one == own[0 if one < word else -1]
            corner = "├─ " if not is_outer else "┌─ " if one < word else "└─ "
            edges = [margin + ("   " if is_outer and side else "│  ") for side in (one < word, one > word)]
            parts.append((one, edges[0], margin + corner, edges[1]))
        waiting += sorted(parts, key=lambda part: -abs(part[0]))
