"""Find the code blocks in a transcript, since code has no speakers.

Markdown's own rule will not do: there a fence that is never closed runs to the end of the file. Here it is a reply
that was cut off, and hides nothing.
"""

import re
from collections.abc import Container, Iterable, Iterator

FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)([^`]*)")


def code_blocks(lines: Iterable[str], speaking: Container[int] = ()) -> Iterator[range]:
    """The places of each block's lines, with its fences. A line where someone starts `speaking` closes none."""
    opened, marks = None, ""
    for place, line in enumerate(lines):
        if not (fence := FENCE.fullmatch(line)):
            continue
        if opened is not None and fence[1].startswith(marks) and place not in speaking and not fence[2].strip():
            yield range(opened, place + 1)
            opened = None
        elif opened is None or fence[1].startswith(marks):
            opened, marks = place, fence[1]
