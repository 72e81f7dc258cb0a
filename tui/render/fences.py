"""A rule for the Markdown parser that lets a fenced block hold others.

CommonMark asks for a longer fence around them, which models seldom write: its own rule would end the outer block
where the first inner one ends.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from markdown_it.rules_block import StateBlock, fence

FENCE = re.compile(r"(?P<item>[-*+] +|\d+[.)] +)?(?P<marks>`{3,}|~{3,})(?P<language>[^`]*)")
MARKDOWN = ("markdown", "md", "mdx", "gfm")
DEEPEST = 4  # more open blocks than this are not nested, but were never closed


def nesting_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    found = fence(state, start, end, silent)
    if silent or not found:
        return found
    token = state.tokens[-1]
    is_markdown = token.info.strip().lower().partition(" ")[0] in MARKDOWN
    closer = _closer(state, start, end, guess=is_markdown) or _closer(state, start, end, guess=False)
    if closer or is_markdown:  # Markdown with no closer is still being written; any other block keeps to CommonMark
        last = closer or max(_lines(state, start, end), default=start) + 1
        token.content = state.getLines(start + 1, last, state.sCount[start], True)
        state.line = last + 1 if closer else last
        token.map = [start, state.line]
    return True


def _lines(state: StateBlock, start: int, end: int) -> Iterator[int]:
    """Those after `start`, to the end of the list item that it is in."""
    return takewhile(lambda line: state.sCount[line] >= state.blkIndent or state.isEmpty(line), range(start + 1, end))


def _closer(state: StateBlock, start: int, end: int, guess: bool) -> int | None:
    """The line that balances the fence at `start`. One with a language opens a block; by a `guess`, a bare one may."""
    marks, inner = state.tokens[-1].markup, 0
    for line in _lines(state, start, end):
        if inner > DEEPEST:
            break
        found = FENCE.fullmatch(_text(state, line))
        if not (found and found["marks"].startswith(marks)) or state.is_code_block(line):
            continue
        if found["item"] or found["language"].strip():
            inner += 1
        elif inner:
            inner -= 1
        elif guess and line + 1 < end and _opens(state, start, line):
            inner += 1
        else:
            return line
    return None


def _opens(state: StateBlock, start: int, line: int) -> bool:
    """Code follows an opening fence at once, and something leads up to it: a gap, a colon, a heading or an indent."""
    before, after = _text(state, line - 1), _text(state, line + 1)
    if not after or FENCE.fullmatch(after):
        return False
    under_heading = before.startswith("#") and not after.endswith((":", "."))
    return not before or before.endswith(":") or under_heading or state.sCount[line] > state.sCount[start]


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] : state.eMarks[line]].strip()
