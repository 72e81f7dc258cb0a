"""Tell a PDF's page numbers, running headers and footers from its text."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

from chatbot.files.pdf.spans import Span
from pragmatics.text.prose import ENDED
from pragmatics.text.sentences import count_words

Row = list[Span]

MOST_ROWS = 3  # of a header or a footer
MARGIN = 165  # points from the top or the foot. LaTeX puts a page's number 140 from the foot
OUTER_MARGIN = 58  # points, where the body seldom reaches
HEADING_SIZE = 1.25  # times that of the body
YEARS = range(1900, 2100)
ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
NUMBER = r"(?P<number>\d{1,4}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))"
PAGE_WORD = r"(?P<word>(?:page|pg\.?|p\.|seite|p[aá]gina|p[aá]g\.|strona|sida|side|страница|стр\.|第) ?(?:\| )?)"
OF_ALL = r"(?: ?(?:of|/|von|sur|de|di|van|z|av|из) ?(?P<all>\d{1,4}))?"
PAGE_NUMBER = rf"{PAGE_WORD}?{NUMBER}(?![\w]){OF_ALL}"
LONE_NUMBER = re.compile(rf"(?i)(?:(?P<dash>[-–—~] ?)|[\[(] ?)?{PAGE_NUMBER}(?(dash) ?[-–—~]|(?: ?[\])页]| \| page)?)")
# Within a header, a number that stands off from the words, as in "Minutes | 3".
SET_OFF = re.compile(rf"(?i)(?:^|\t| [-–—|·•] |,? (?=page |seite )){PAGE_NUMBER}(?:$|\t| [-–—|·•] )")


@dataclass
class Sheet:
    """The rows of a page. Those of its header and footer are moved out of `rows`."""

    rows: list[Row]
    top: float
    bottom: float
    running: list[str] = field(default_factory=list)
    above: list[Row] = field(default_factory=list)  # alone in a margin, but not known to repeat
    below: list[Row] = field(default_factory=list)


@dataclass(eq=False)
class Edge:
    """A row at the top or the foot of a page. `gap` lies between it and the next row inward, in lines of the body."""

    page: int
    row: Row
    at_foot: bool
    depth: float  # from the edge, in points
    gap: float
    inner: str  # the text of that next row
    is_heading: bool

    @property
    def text(self) -> str:
        return _text(self.row)

    @property
    def is_apart(self) -> bool:
        return self.depth < MARGIN and (self.gap > 1.45 or (self.gap > 1.15 and self.depth < OUTER_MARGIN))


def clear_margins(sheets: Sequence[Sheet], body_size: float) -> None:
    ends = [[_edges(page, sheet, at_foot, body_size) for at_foot in (False, True)] for page, sheet in enumerate(sheets)]
    numbers = _page_numbers([edge for pair in ends for end in pair for edge in end], len(sheets))
    repeated = _repeated([edge for pair in ends for end in pair for edge in end if edge not in numbers])
    recurring = [[_leading(end, numbers | repeated.keys()) for end in pair] for pair in ends]
    in_sentences = {repeated.get(edge) for edge in _within_sentences(sheets, recurring)} - {None}
    for sheet, pair, candidates in zip(sheets, ends, recurring, strict=True):
        taken: dict[int, Edge] = {}
        for end in candidates:
            sure = [
                place + 1
                for place, edge in enumerate(end)
                if edge in numbers
                or repeated[edge] in in_sentences
                or (edge.is_apart and not _is_title(edge, repeated))
            ]
            taken |= {id(edge.row): edge for edge in end[: max(sure, default=0)]}
        # A page number may also stand inside a footer that is on no other page.
        taken |= {id(edge.row): edge for end in pair for edge in end if edge in numbers}
        sheet.running = [text for edge in taken.values() if (text := _without_number(edge, numbers, repeated))]
        sheet.above, sheet.below = (_loose([edge for edge in end if id(edge.row) not in taken]) for end in pair)
        sheet.below = [row for row in reversed(sheet.below) if not any(row is other for other in sheet.above)]
        moved = {*taken, *map(id, sheet.above + sheet.below)}
        sheet.rows = [row for row in sheet.rows if id(row) not in moved]
        if not sheet.rows:  # the few lines of a last page stand apart only from its footer
            sheet.rows, sheet.above = sheet.above, []


def _text(row: Row) -> str:
    return "\t".join(span.text for span in row)


def _edges(page: int, sheet: Sheet, at_foot: bool, body_size: float) -> list[Edge]:
    """From the outside in, as far as a footnote or a form's field."""
    rows = sheet.rows[::-1] if at_foot else sheet.rows
    gaps = [abs(inner[0].baseline - row[0].baseline) for row, inner in pairwise(rows)]
    line = min(max(statistics.median_low(gaps or [0]), 1.15 * body_size), (2.4 if len(gaps) > 4 else 1.4) * body_size)
    edges = []
    for place, row in enumerate(rows[:MOST_ROWS]):
        depth = abs(row[0].baseline - (sheet.bottom if at_foot else sheet.top))
        if any(span.is_field for span in row) or row[0].text.startswith("^"):
            break
        is_large = not at_foot and any(span.size > HEADING_SIZE * body_size for span in row)
        gap, inner = (gaps[place] / line, _text(rows[place + 1])) if place < len(gaps) else (0 if gaps else inf, "")
        edges.append(Edge(page, row, at_foot, depth, gap, inner, is_large))
    return edges


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    values = [ROMAN.get(letter, 1) for letter in number.lower()]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))


def _page_numbers(edges: Sequence[Edge], pages: int) -> set[Edge]:
    """The rows that hold one: on each page, that for which most speaks."""
    found = []
    for outer, edge in zip([None, *edges], edges, strict=False):
        is_outermost = not (outer and (outer.page, outer.at_foot) == (edge.page, edge.at_foot))
        if lone := LONE_NUMBER.fullmatch(edge.text):
            if is_outermost or edge.is_apart or (outer and outer.depth < OUTER_MARGIN > edge.depth) or lone["word"]:
                found.append((edge, lone))
        elif edge.is_apart or is_outermost:
            found += [(edge, number) for number in SET_OFF.finditer(edge.text) if edge.is_apart or number["word"]]
    # Page numbers keep in step with the pages, whatever they start from.
    in_step = defaultdict(set)
    for edge, number in found:
        in_step[_value(number["number"]) - edge.page].add(edge.page)
    best: dict[int, tuple[tuple[int, bool, bool, bool], Edge]] = {}
    for edge, number in found:
        run = len(in_step[_value(number["number"]) - edge.page])
        if _is_page_number(edge, number, run, pages):
            rank = (run, bool(number["word"]), edge.is_apart, number.re is LONE_NUMBER)
            if edge.page not in best or rank > best[edge.page][0]:
                best[edge.page] = (rank, edge)
    return {edge for _, edge in best.values()}


def _is_page_number(edge: Edge, number: re.Match[str], run: int, pages: int) -> bool:
    """`run` is how many pages have a number in step with this one."""
    value = _value(number["number"])
    is_own = value == edge.page + 1
    if not number["word"] and ((edge.is_heading and run < 3) or (value in YEARS and not (edge.at_foot and run > 2))):
        return False
    if number.re is SET_OFF:
        return run > 2 or (bool(number["word"]) and (is_own or run > 1))
    if number["word"] or number["dash"]:
        return True
    if edge.is_apart and not (edge.at_foot and edge.inner.endswith(":") and edge.gap < 3):
        is_bare = not number["all"] or int(number["all"]) == pages
        return is_own or run > 1 or (is_bare and (pages == 1 or value <= pages) and edge.gap > 2)
    # In the flow of the text, a number is more likely to be a figure that a label or a list calls for.
    is_called_for = (edge.at_foot and edge.inner.endswith((":", "?", "="))) or not re.search(r"[^\W\d]", edge.inner)
    return not is_called_for and (is_own or run > max(1, pages / 2))


def _repeated(edges: Sequence[Edge]) -> dict[Edge, tuple[bool, str]]:
    """The rows that other pages have too, each with a key that they share. A number in them may count the pages."""

    def keys(edge: Edge) -> Iterator[tuple[bool, str]]:
        yield edge.at_foot, (text := edge.text[:300])
        for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![.,]?\d)", text):
            yield edge.at_foot, f"{text[: number.start()]}\0{int(number[0]) - edge.page}\0{text[number.end() :]}"

    worded = [edge for edge in edges if any(map(str.isalpha, edge.text))]
    pages = Counter(key for key, _ in {(key, edge.page) for edge in worded for key in keys(edge)})
    return {edge: key for edge in worded if pages[key := max(keys(edge), key=pages.__getitem__)] > 1}


def _leading(end: list[Edge], wanted: set[Edge]) -> list[Edge]:
    return end[: next((place for place, edge in enumerate(end) if edge not in wanted), len(end))]


def _within_sentences(sheets: Sequence[Sheet], recurring: list[list[list[Edge]]]) -> Iterator[Edge]:
    """The rows that a sentence would have to jump, to go on overleaf."""
    for (sheet, (_, foot)), (overleaf, (head, _)) in pairwise(zip(sheets, recurring, strict=True)):
        if len(foot) < len(sheet.rows) and len(head) < len(overleaf.rows):
            last, first = sheet.rows[-1 - len(foot)], overleaf.rows[len(head)]
            is_open = len(last) == len(first) == 1 and not ENDED.search(last[0].text[-8:])
            if first[0].text[0].islower() and (is_open or all(count_words(span.text) > 3 for span in first)):
                yield from foot + head


def _is_title(edge: Edge, repeated: dict[Edge, tuple[bool, str]]) -> bool:
    """As "Day 2" over the second page, or the headings of a table that goes on."""
    is_counted = "\0" in repeated[edge][1]
    cells = edge.inner.split("\t")
    heads_columns = len(cells) == len(edge.row) > 1 and min(map(count_words, cells)) < 3 and edge.gap < 1.8
    return edge.is_heading or (not edge.at_foot and (heads_columns or (is_counted and edge.depth > OUTER_MARGIN)))


def _without_number(edge: Edge, numbers: set[Edge], repeated: dict[Edge, tuple[bool, str]]) -> str:
    if edge in numbers:
        text = "" if LONE_NUMBER.fullmatch(edge.text) else SET_OFF.sub(" ", edge.text)
    else:
        # Only the page's own number goes. Another that rises with the pages may be that of an invoice.
        text = repeated[edge][1].replace("\x001\0", "") if "\x001\0" in repeated[edge][1] else edge.text
    return " ".join(text.split())


def _loose(end: list[Edge]) -> list[Row]:
    """The rows that stand well off from the body."""
    far = [
        place + 1 for place, edge in enumerate(end) if edge.is_apart and (edge.gap > 2.5 or edge.depth < OUTER_MARGIN)
    ]
    return [edge.row for edge in end[: min(far, default=0)]]
