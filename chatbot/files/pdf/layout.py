"""Put the spans of a PDF's page in reading order: text column by column, and tables row by row."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from chatbot.files.pdf.spans import MARKER, Span, in_rows
from pragmatics.text.prose import ENDED
from pragmatics.text.sentences import count_words

Row = list[Span]

MOST_GUTTERS = 12  # that are tried on a page, which keeps the time linear
GUTTER = 0.6  # ems, at least
SECTION_GAP = 2.6  # lines of white right across the columns
TALLEST_CELL = 4  # lines: up to this, text side by side is a table's row unless it is all prose
STOP = re.compile(r"[^\W\d_]{2}[.!?](?:\s|$)|[。।؟]")


def in_blocks(rows: list[Row]) -> list[list[Row]]:
    """Each block is read from its top: a column, or what lies between the parts that have columns."""
    edges = Counter(round(span.left) for row in rows for span in row)
    starts = [edge for edge, count in edges.most_common(MOST_GUTTERS) if count + edges[edge - 1] + edges[edge + 1] > 1]
    # The gutter of a page is longer than those of a table in one of its columns.
    starts.sort(key=lambda start: (sum(_crosses(row, start) for row in rows), start))
    blocks = [rows]
    for start in starts:
        blocks = [part for block in blocks for part in _split(block, start)]
    return [[row for stripe in _stripes(block) for row in _whole_cells(stripe)] for block in blocks if block]


def _crosses(row: Row, start: float) -> bool:
    return any(span.left < start - 2 and span.right > start - GUTTER * span.size for span in row)


def _split(rows: list[Row], start: float) -> Iterator[list[Row]]:
    """Wherever a column begins at `start`."""
    unsplit: list[Row] = []
    for crossed, band in groupby(rows, lambda row: _crosses(row, start)):
        for section, by_line in [(list(band), True)] if crossed else _sections(list(band)):
            left = in_rows(span for row in section for span in row if span.left < start - 2)
            right = in_rows(span for row in section for span in row if span.left >= start - 2)
            if not crossed and _are_columns(left, right, by_line):
                yield from filter(None, (unsplit, left, right))
                unsplit = []
            else:
                unsplit += section
    yield unsplit


def _stripes(rows: list[Row]) -> Iterator[list[Row]]:
    """Cut wherever all that is above was drawn before all that is below, as the rows of a table are."""
    latest = accumulate((max(span.order for span in row) for row in rows), max)
    earliest = [*accumulate((min(span.order for span in row) for row in reversed(rows)), min)][::-1]
    first = 0
    for place, (above, below) in enumerate(zip(latest, [*earliest[1:], None], strict=False), 1):
        if below is None or (above < below and not _overlap(rows[place - 1][0], rows[place][0])):
            yield rows[first:place]
            first = place


def _overlap(above: Span, below: Span) -> bool:
    """As the lines of a tall cell do with a short one that is centred beside it."""
    return below.baseline - above.baseline < 0.8 * min(above.size, below.size)


def _sections(band: list[Row]) -> Iterator[tuple[list[Row], bool]]:
    """Its parts, each with whether it was drawn line by line, which tells nothing of how it is read."""
    for by_line, stripes in groupby(_stripes(band), lambda stripe: len(stripe) == 1):
        if not by_line:
            yield from ((stripe, False) for stripe in stripes)
            continue
        rows = [stripe[0] for stripe in stripes]
        gaps = [below[0].baseline - above[0].baseline for above, below in pairwise(rows)]
        widest = SECTION_GAP * max(statistics.median_low(gaps or [0]), rows[-1][0].size)
        cuts = [0, *(place for place, gap in enumerate(gaps, 1) if gap > widest), len(rows)]
        yield from ((rows[first:last], True) for first, last in pairwise(cuts))


def _are_columns(left: list[Row], right: list[Row], by_line: bool) -> bool:
    fewer, more = sorted((len(left), len(right)))
    if not fewer or more < 2 or any(span.is_field for row in left + right for span in row):
        return False
    # The spans next to the gutter stand for their sides, which may have more columns.
    sides = [_nearest(left, -1), _nearest(right, 0)]
    prose = sum(map(_is_prose, sides))
    words = min(statistics.median(map(count_words, side)) for side in sides)
    if 2 * sum(line.endswith(":") for line in sides[0]) > len(left):
        return False
    if prose == 2 or (fewer > 1 and all(MARKER.fullmatch(line.split()[0]) for line in sides[1])):
        return True
    if by_line or more <= TALLEST_CELL:
        return bool(prose) and words >= 3 and fewer >= 0.6 * more
    # They were drawn one after the other, and are so read unless short entries pair off.
    shared = len(left) + len(right) - len(in_rows(row[0] for row in left + right))
    return words > 3 or shared < 0.9 * fewer or shared < 0.6 * more


def _nearest(rows: list[Row], end: int) -> list[str]:
    """The text at one end of each row. Justified text may have gaps that are wide, but not as wide as a table's."""
    lines = []
    for row in rows:
        cells = [[row[0].text]]
        for before, span in pairwise(row):
            if span.left - before.right > 2 * span.size:
                cells.append([])
            cells[-1].append(span.text)
        lines.append(" ".join(cells[end]))
    return lines


def _is_prose(lines: Sequence[str]) -> bool:
    """Whether sentences run on from line to line."""
    wraps = sum(wraps_to(line, following) for line, following in pairwise(lines))
    words = statistics.median(map(count_words, lines))
    stops = sum(bool(STOP.search(line)) for line in lines)
    if words < 2.5:  # a narrow column needs more to tell it from a table's
        return stops > 1 and wraps >= max(TALLEST_CELL, 0.5 * len(lines))
    return (stops > 0 or words >= 5) and wraps >= max(1, 0.25 * (len(lines) - 1))


def wraps_to(line: str, following: str) -> bool:
    """Whether a line stops in mid-sentence, by the look of its end and of the next one's start."""
    return following[0].isalpha() and not following[0].isupper() and not ENDED.search(line[-8:])


def _whole_cells(stripe: list[Row]) -> list[Row]:
    """As one row, if it is a table's row with cells of several lines."""
    spans = sorted((span for row in stripe for span in row), key=lambda span: span.order)
    if len(stripe) < 2 or any(span.is_field for span in spans):
        return stripe
    cells = [[spans[0]]]
    for before, span in pairwise(spans):
        drop = (span.baseline - before.baseline) / span.size
        if 0.5 < drop < 2.5 and span.left < before.right and span.right > cells[-1][0].left:
            cells[-1].append(span)
        elif span.left >= before.right:
            cells.append([span])
        else:
            return stripe
    tall = [[span.text for span in cell] for cell in cells if len(cell) > 1]
    # A table may be drawn column by column too. Its lines are then entries of their own.
    has_entries = any(all(line.endswith(":") or not re.search(r"[^\W\d]", line) for line in cell) for cell in tall)
    wraps = any(" " in cell[0] and wraps_to(cell[0], cell[1]) for cell in tall)
    if len(tall) > 1 and (has_entries or not wraps):
        return stripe
    text = "\t".join("\n".join(span.text for span in cell) for cell in cells)
    return [[replace(spans[0], text=text, right=cells[-1][0].right, baseline=stripe[0][0].baseline)]]
