"""Join the lines of a PDF into paragraphs, over the ends of lines, columns and pages."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from chatbot.files.pdf.forms import TICKED, UNTICKED
from chatbot.files.pdf.layout import STOP, Row, wraps_to
from chatbot.files.pdf.spans import BULLETS, MARKER
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.language import is_unknown
from pragmatics.text.prose import ENDED
from pragmatics.text.sentences import UNSPACED, count_words

CELL_GAP = 2.0  # ems. Justified text seldom has a wider one
LONGEST_ASIDE = 60  # lines of footnotes or captions, that a sentence may jump
LETTER_WIDTH = 0.5  # ems, on average
NEAR_SIZE = 0.07  # by which two sizes of type may differ and be one
BROKEN_WORD = re.compile(r"(?<![^\W_])([^\W_]{1,40}+)([-‐\xad])\n([^\W_]+)")
CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw", "en", "of", "och", "og"}  # as in "pre- and post-war"
FOOTNOTE = re.compile(r"^\^(\d{1,3}) ")
CAPTION = re.compile(r"(?i:table|figure|fig\.) [\dIVX]+(?:[.:]| [–—-])")
LEADER = re.compile(r"(?:\. ?){5}")  # in a table of contents


@dataclass(slots=True)
class Line:
    """`is_spaced` if a blank line would stand over it, and `is_first` at the top of a page or a column."""

    text: str
    size: float = 0
    share: float = 0  # of its block's width
    room: float = inf  # in ems, at the end of a line of running text
    is_spaced: bool = True
    is_first: bool = False
    is_row: bool = False  # of a table or a form
    is_aside: bool = False  # in a margin, or a note of the reader's

    def is_full(self, word: str) -> bool:
        return self.share > 0.35 and self.room < LETTER_WIDTH * (min(len(word), 15) + 1)


def block_lines(rows: Sequence[Row], is_aside: bool = False) -> Iterator[Line]:
    texts = _row_texts(rows)
    gaps = [below[0].baseline - above[0].baseline for above, below in pairwise(rows)]
    usual = statistics.median_low(gaps or [0])
    # The lines that wrap show the width, which a table or a heading may exceed.
    ends = sorted(
        row[-1].right
        for row, pair in zip(rows, pairwise(texts), strict=False)
        if wraps_to(*pair) and "\t" not in pair[0]
    )
    left = min(row[0].left for row in rows)
    right = ends[3 * len(ends) // 4] if ends else max(row[-1].right for row in rows)
    is_prose = 6 * len(ends) >= len(rows) and any(map(STOP.search, texts))
    for place, (row, text) in enumerate(zip(rows, texts, strict=True)):
        size = max(row, key=lambda span: len(span.text)).size
        yield Line(
            text,
            size,
            share=(row[-1].right - left) / max(right - left, 1),
            room=(right - row[-1].right) / size if is_prose else inf,
            is_spaced=not place or gaps[place - 1] > max(min(1.25 * usual, 2.6 * size), 1.3 * size),
            is_first=not place,
            is_row="\t" in text or any(span.is_field for span in row) or bool(LEADER.search(text)),
            is_aside=is_aside,
        )


def _row_texts(rows: Sequence[Row]) -> list[str]:
    """With tabs between a table's cells, which stand well off or in line with those of the row above or below."""
    plain = ["A", *(" ".join(span.text for span in row) for row in rows), "A"]
    whole_ends = Counter(round(row[0].right) for row in rows if len(row) == 1)
    texts: list[str] = []
    fullest: Row = []  # of the table so far
    for place, row in enumerate(rows):
        neighbours = [*rows[max(place - 1, 0) : place], *rows[place + 1 : place + 2]]
        starts = {round(span.left) for other in neighbours for span in other[1:]}
        gaps = [(span.left - before.right) / span.size for before, span in pairwise(row)] or [0]
        is_justified = (
            max(gaps) < 3 * CELL_GAP
            and whole_ends[round(row[-1].right)] > 1
            and any(wraps_to(*pair) for pair in pairwise(plain[place : place + 3]))
        )
        has_cells = max(gaps) > CELL_GAP or any(round(span.left) in starts or span.is_field for span in row[1:])
        is_cells = has_cells and not is_justified
        fullest = max(fullest, row, key=len) if is_cells else []
        texts.append(_with_tabs(row, fullest) if is_cells else plain[place + 1])
    return texts


def _with_tabs(row: Row, fullest: Row) -> str:
    """An empty cell keeps its tab. A label is parted from its value by only a space."""
    columns = [
        min(range(len(fullest)), key=lambda at: max(fullest[at].left - span.right, span.left - fullest[at].right))
        for span in row
    ]
    steps = [column - before for before, column in pairwise([-1, *columns])]
    if len(row) == len(fullest) or min(steps) < 1 or any(span.is_field for span in row):
        steps = [1] * len(row)
    cells = (
        "\t" * (step - 1) + span.text + (" " if span.text.endswith((":", TICKED, UNTICKED)) else "\t")
        for span, step in zip(row, steps, strict=True)
    )
    return "".join(cells)[:-1]


def paragraphs(lines: Sequence[Line]) -> str:
    """Each on one line. What interrupts a sentence, as footnotes do, comes after its paragraph."""
    words = {word for line in lines for word in re.findall(r"\w+(?:-\w+)?", line.text.lower())}
    wraps = sum(wraps_to(line.text, following.text) for line, following in pairwise(lines))
    is_punctuated = 8 * (1 + sum(bool(STOP.search(line.text)) for line in lines)) >= wraps
    parts: list[str] = []
    taken: set[int] = set()
    for first, line in enumerate(lines):
        if first in taken:
            continue
        run = [first]
        while is_punctuated and (following := _continuation(lines, run[-1])) and following not in taken:
            run.append(following)
            taken.add(following)
        above = lines[first - 1]
        is_close = (line.is_row and above.is_row) or (not line.is_spaced and _same_size(above, line))
        text = _unwrapped("\n".join(lines[place].text for place in run), words)
        parts += ["\n" if is_close else "\n\n", FOOTNOTE.sub(r"[^\1]: ", text)]
    return "".join(parts).strip()


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) <= NEAR_SIZE * one.size


def _continuation(lines: Sequence[Line], place: int) -> int | None:
    """The line in which the paragraph goes on, past what is in a margin, in smaller type or under a caption."""
    line, in_float = lines[place], False
    may_jump = line.share > 0.5 and not (line.is_row or line.is_aside or ENDED.search(line.text[-8:]))
    for later in range(place + 1, min(place + LONGEST_ASIDE, len(lines)) if line.size else 0):
        following = lines[later]
        resumes = following.text[0].islower() and not following.is_row
        in_float = in_float or (following.is_spaced and bool(CAPTION.match(following.text)))
        if in_float:
            is_main = resumes and following.is_spaced and _same_size(line, following)
        elif following.is_aside != line.is_aside:
            is_main = resumes and _same_size(line, following)
        else:
            is_main = (
                following.size > line.size
                or _same_size(line, following)
                or (resumes and not following.is_spaced and later == place + 1)
            )
        if is_main:
            is_alike = _same_size(line, following) or (resumes and not following.is_spaced)
            return later if is_alike and _runs_on(line, following, later > place + 1) else None
        if not may_jump:
            break
    return None


def _runs_on(line: Line, following: Line, jumps: bool) -> bool:
    text, start = line.text, following.text.split()[0]
    is_broken, is_full = bool(re.search(r"\w[-‐–\xad]$", text[-2:])), line.is_full(start)
    is_item = (
        start[0] in BULLETS or (MARKER.fullmatch(start) and not start[0].isdigit()) or FOOTNOTE.match(following.text)
    )
    if following.is_row or is_item or (line.is_row and not is_broken and not (is_full and start[0].islower())):
        return False
    if is_broken or (wraps_to(text, start) and start[0].islower()):
        is_number = not any(map(str.isalpha, text))
        return is_broken or is_number or is_full or (line.share > 0.5 and count_words(text) > 2)
    last_word = text.rpartition(" ")[2]
    is_open = last_word.isalpha() and last_word.islower() and "closed" in tags(last_word) and line.share > 0.6
    if following.is_first or jumps:
        return is_open or (is_full and not ENDED.search(text[-8:]) and not MARKER.fullmatch(start))
    return not following.is_spaced and (is_open or (is_full and not MARKER.fullmatch(start)))


def _unwrapped(text: str, words: set[str]) -> str:
    """`words` are those of the whole document, which show how it spells one that is broken here."""

    def rejoined(broken: re.Match[str]) -> str:
        first, hyphen, second = broken.groups()
        closed = (first + second).lower()
        if hyphen == "\xad" and closed.isalpha():
            return first + second
        if second in CONJUNCTIONS and is_unknown(closed):
            return f"{first}- {second}"
        is_compound = (
            not closed.isalpha()  # as "2-3" or "40-year"
            or (second[0].isupper() != first[-1].isupper())
            or "-" in (text[broken.start() - 1 : broken.start()], text[broken.end() : broken.end() + 1])  # "day-to-day"
            or f"{first}-{second}".lower() in words
            or (closed not in words and is_unknown(closed) and not (is_unknown(first) or is_unknown(second)))
        )
        return first + "-" * is_compound + second

    text = BROKEN_WORD.sub(rejoined, text)
    unspaced = f"[{UNSPACED}\u3000-\u303f\uff00-\uff60]"
    text = re.sub(rf"(?<=[^\s-][-–—/])\n|(?<={unspaced})\n(?={unspaced})", "", text)
    text = re.sub(r"((?:https?:|www\.)(?:\S{0,200}[.:_])?)\n(?=[a-z/]\S{0,200}[./]\w)", r"\1", text)
    return text.replace("\n", " ").replace("\xad", "-")
