"""Gather the glyphs of a PDF's page into spans: stretches of one line with no wide gap in them."""

import bisect
import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

# Lengths are in ems, as multiples of the font's size.
WIDE_GAP = 0.8  # more than a space, and less than the gutter between columns
EVEN_GAPS = 0.06  # by which two spaces of a justified line may differ
MARKER_GAP = 3.0  # between a bullet and its item
STRUCK = (0.45, 0.15)  # the heights over the baseline between which a rule strikes a word through
SAME_LINE = 0.45
BLANK = "___"
BULLETS = "•◦▪▫■●○‣⁃∙·➢►✓"
MARKER = re.compile(rf"[{BULLETS}*–-]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{1,4}})[.)]|\[\d{{1,3}}\]")
ORDINAL_ENDING = re.compile(r"st|nd|rd|th|e|er|re|ème|o|a|TM")
FOOTNOTE_MARK = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
BEFORE_FOOTNOTE = re.compile(r"(?:[^\W\d_]{3}\)?|[.,;:!?”’\"%])$")  # and not a number, a unit or a variable
# TeX draws an accent as a glyph of its own, and then the letter under it.
ACCENTS = dict(zip("´`¨ˆ˜ˇ˘˚˝˙¸", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u030b\u0307\u0327", strict=True))
LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")  # with the other forms that are only for show
RAISE, LOWER = "\x0e", "\x0f"  # stand around a superscript until it is spelt out
LINE_END_HYPHEN = (0x02, 0xFFFE)  # as PDFium gives it

Bounds = tuple[float, float, float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Span:
    """Its place is measured with the text upright, from the top. `order` is its turn in the drawing of the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    is_field: bool = False
    is_struck: bool = False


def upright(left: float, bottom: float, right: float, top: float, angle: int) -> Box:
    """A rectangle of the page, as one sees it who reads text that runs at `angle` degrees."""
    if not angle:
        return Box(left, -top, right, -bottom)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(x, y) for x in (left, right) for y in (bottom, top)]
    along, down = [x * cos + y * sin for x, y in corners], [x * sin - y * cos for x, y in corners]
    return Box(min(along), min(down), max(along), max(down))


def read_spans(text_page: Any, visible: Bounds, rules: Sequence[Box]) -> dict[int, list[Span]]:
    """By the angle at which they run. `rules` are the page's thin level lines, from the top."""
    lines: defaultdict[int, list[list[Span]]] = defaultdict(list)
    for angle, word in _words(text_page, visible, rules):
        if lines[angle] and _are_level(lines[angle][-1][-1], word):
            lines[angle][-1].append(word)
        else:
            lines[angle].append([word])
    return {angle: [span for line in found for span in _spans(line) if span.text] for angle, found in lines.items()}


def is_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    directions = [unicodedata.bidirectional(letter) for letter in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def in_rows(spans: Iterable[Span]) -> list[list[Span]]:
    """From the top, and each from the left."""
    rows: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.baseline):
        if rows and span.baseline - rows[-1][0].baseline <= SAME_LINE * min(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) for row in rows]


def with_markers(row: list[Span]) -> list[Span]:
    """With each bullet or number of a list in one span with its item, so that they do not pass for a column."""
    spans: list[Span] = []
    for span in row:
        is_item = spans and MARKER.fullmatch(spans[-1].text) and any(map(str.isalpha, span.text))
        if is_item and span.left - spans[-1].right < MARKER_GAP * span.size:
            marker = spans.pop()
            span = replace(span, text=f"{marker.text} {span.text}", left=marker.left)
        spans.append(span)
    return spans


def _words(text_page: Any, visible: Bounds, rules: Sequence[Box]) -> Iterator[tuple[int, Span]]:
    """Glyphs that touch on one baseline, each run with its angle. It starts with a space if one came before it."""
    page, rect = text_page.raw, pdfium.FS_RECTF()
    word, angle, space = None, 0, ""
    for index in range(text_page.count_chars()):
        code = pdfium.FPDFText_GetUnicode(page, index)
        glyph = "-" if code in LINE_END_HYPHEN else chr(code) if code < 0x110000 else "\0"
        if glyph.isspace():
            space = space if glyph in "\r\n" else " "
            continue
        pdfium.FPDFText_GetLooseCharBox(page, index, rect)
        if rect.right < visible[0] or rect.top < visible[1] or rect.left > visible[2] or rect.bottom > visible[3]:
            continue
        if word and not space:
            box = upright(rect.left, rect.bottom, rect.right, rect.top, angle)
            is_alike = word.is_struck == (not angle and _is_struck(box, word, rules))
            if is_alike and _extend(word, glyph, box, _baseline(page, index, glyph, angle, word.size)):
                continue
        if word:
            yield angle, word
        angle, size = _angle_and_size(page, index)
        box = upright(rect.left, rect.bottom, rect.right, rect.top, angle)
        baseline = _baseline(page, index, glyph, angle, size)
        word, space = Span(space + glyph, box.left, box.right, baseline, size, index), ""
        word.is_struck = not angle and _is_struck(box, word, rules)
    if word:
        yield angle, word


def _is_struck(glyph: Box, word: Span, rules: Sequence[Box]) -> bool:
    first, last = (bisect.bisect(rules, word.baseline - rise * word.size, key=itemgetter(1)) for rise in STRUCK)
    return any(rule.left < (glyph.left + glyph.right) / 2 < rule.right for rule in rules[first:last][:50])


def _extend(word: Span, glyph: str, box: Box, baseline: float) -> bool:
    """Adds the glyph, if it belongs to the word."""
    touches = max(box.left - word.right, word.left - box.right) < 0.1 * word.size
    if not touches or abs(baseline - word.baseline) > 0.05 * word.size or (word.text[-3:] == BLANK and glyph != "_"):
        return False
    if word.text[-1] in ACCENTS and box.left < word.right - 0.25 * word.size:
        glyph = unicodedata.normalize("NFC", glyph.replace("ı", "i") + ACCENTS[word.text[-1]])
        word.text = word.text[:-1]
    word.text += glyph
    word.left, word.right = min(word.left, box.left), max(word.right, box.right)
    return True


def _baseline(page: Any, index: int, glyph: str, angle: int, size: float) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(page, index, x, y)
    baseline = upright(x.value, y.value, x.value, y.value, angle).top if angle else -y.value
    if "0" <= glyph <= "9":  # a font may have raised digits of its own, which only their ink shows
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        pdfium.FPDFText_GetCharBox(page, index, left, right, bottom, top)
        if upright(left.value, bottom.value, right.value, top.value, angle).bottom < baseline - 0.2 * size:
            return baseline - 0.35 * size
    return baseline


def _angle_and_size(page: Any, index: int) -> tuple[int, float]:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(page, index, matrix)
    size = pdfium.FPDFText_GetFontSize(page, index)
    # In steps, since the text over a scan is a little askew.
    angle = 15 * round(math.degrees(math.atan2(matrix.b * size, matrix.a * size)) / 15) % 360
    return angle, abs(size) * math.hypot(matrix.c, matrix.d) or 1.0


def _is_drop_cap(first: Span, word: Span) -> bool:
    return len(first.text.strip()) == 1 and first.text.isupper() and first.size > 2 * word.size


def _are_level(last: Span, word: Span) -> bool:
    if _is_drop_cap(last, word):
        return 0 <= last.baseline - word.baseline < last.size
    small, large = sorted((last.size, word.size))
    return abs(word.baseline - last.baseline) < 0.7 * large and large < 2.2 * small


def _spans(line: list[Span]) -> Iterator[Span]:
    """Of words that were drawn one after another on a line."""
    run: list[Span] = []
    words = _as_read(line)
    for place, word in enumerate(words):
        if run and not (_adjoins(run, word) or _is_stretched(words, place)):
            yield _span(run)
            run = []
        run.append(word)
    yield _span(run)


def _as_read(line: list[Span]) -> list[Span]:
    """By their places, since the words of a second font may be drawn after all the others."""
    words = sorted(line, key=lambda word: word.left)
    if is_right_to_left("".join(word.text for word in line)):
        runs = groupby(reversed(words), lambda word: not is_right_to_left(word.text) and word.text[-1].isalnum())
        words = [word for is_foreign, run in runs for word in list(run)[:: -1 if is_foreign else 1]]
    drawn_after = {word.order: before for before, word in pairwise(line)}
    for before, word in pairwise(words):
        if drawn_after.get(word.order) is not before:
            word.text = word.text.lstrip()
    return words


def _gap(one: Span, other: Span) -> float:
    return max(other.left - one.right, one.left - other.right)


def _adjoins(run: list[Span], word: Span) -> bool:
    last = run[-1]
    gap = min(_gap(one, word) for one in run[-8:]) / max(last.size, word.size)
    # A blank to fill in stands alone, so that a form's value can take its place.
    return gap < WIDE_GAP and last.text.endswith(BLANK) == word.text.lstrip().startswith(BLANK)


def _is_stretched(words: list[Span], place: int) -> bool:
    """Whether the gap before a word is a space of justified text, which is as wide as the next one or the last."""
    for first in (place - 2, place - 1):
        texts = {word.text.strip() for word in words[max(first, 0) : first + 3]}
        if len(texts) == 3 and any(text[0].islower() for text in texts):
            one, two, three = words[first : first + 3]
            if abs(_gap(one, two) - _gap(two, three)) < EVEN_GAPS * two.size:
                return True
    return False


def _span(words: list[Span]) -> Span:
    sized = words[1:] if len(words) > 1 and _is_drop_cap(*words[:2]) else words
    largest = max(word.size for word in sized)
    main = max(
        (one for one in sized if one.size > 0.9 * largest), key=lambda one: (len(one.text.strip()), one.baseline)
    )
    text, was_raised = "", False
    for place, word in enumerate(words):
        part, before = _legible(word.text.lstrip()), words[max(place - 1, 0)]
        part = f"~~{part}~~" if word.is_struck else part
        rise, is_small = (main.baseline - word.baseline) / main.size, word.size < 0.9 * main.size
        is_raised = rise > 0.15 if is_small else rise > 0.25 and _is_stepped_up(words, place)
        # PDFium takes any step up or down for a space.
        is_level = abs(word.baseline - before.baseline) < 0.05 * main.size
        space = " " * (_gap(before, word) > 0.18 * main.size or (is_level and word.text[0] == " "))
        if is_raised != was_raised:
            space = space + RAISE if is_raised else LOWER + space
        elif is_small and rise < -0.1 and text[-1:].isdigit() and part[0].isdigit():
            space = space or "_"
        text, was_raised = text + space + part, is_raised
    text = re.sub(f"{RAISE}([^{LOWER}]*){LOWER}?", _superscript, text).replace("~~ ~~", " ")
    left, right = min(word.left for word in words), max(word.right for word in words)
    return Span(text.strip(), left, right, main.baseline, main.size, min(word.order for word in words))


def _is_stepped_up(words: list[Span], place: int) -> bool:
    """A number above the word next to it. On a line that is askew, words are only a little above their neighbours."""
    word, neighbour = words[place], words[place - 1 if place else 1]
    return word.text[-1].isdigit() and neighbour.baseline - word.baseline > 0.2 * word.size


def _legible(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    # PDFium gives half of a character at a time where it takes two units of UTF-16.
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if re.fullmatch("[\ue000-\uf8ff\x7f]", word):  # from a font of symbols
        return "•"
    word = LIGATURE.sub(lambda form: unicodedata.normalize("NFKC", form[0]), word)
    return re.sub("[\0-\x1f\x7f-\x9f]", "\ufffd", word)


def _superscript(raised: re.Match[str]) -> str:
    """As 10^6, 3rd or a footnote's [^1]."""
    mark, before = raised[1], raised.string[max(0, raised.start() - 4) : raised.start()]
    if ORDINAL_ENDING.fullmatch(mark) and (before[-1:].isdigit() or mark == "TM"):
        return mark
    if FOOTNOTE_MARK.fullmatch(mark) and BEFORE_FOOTNOTE.search(before):
        return f"[^{mark}]"
    if not any(map(str.isalnum, mark)):
        return mark
    return f"^{mark}" + " " * raised.string[raised.end() : raised.end() + 1].isalnum()
