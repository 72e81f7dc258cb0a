"""Find the sentences of a document, and leave its layout and code where they are.

`pragmatics.sentences` reads chat, a line at a time. Documents also have wrapped lines, tables and other languages.
"""

import re
from collections.abc import Iterator

from pragmatics.sentences import FENCE, Kind, Segment, sentence_ends

LONGEST = 600  # characters: a longer run with no full stop is taken in pieces
WRAPPED = 45  # characters in a line that an editor may have broken
FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n){0,60}?---\n")
PREFIX = re.compile(r"[ \t]*(?:> ?)*(?:(?P<heading>#{1,6} +)|(?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?))?")
SPEAKER = re.compile(
    r"(?:[\[(]?\d[\d :./,-]{3,20}[\])]? +(?:- )?)?(#?[^\W\d_][\w.'’#-]{0,24}(?: [\w.'’()-]{1,24}){0,3}): "
)
LINK_DEFINITION = re.compile(r"\s*\[[^\]]{1,200}\]: \S+")
CELL = re.compile(r"(?:`[^`|]*(?:\|[^`|]*)*`|\\\||[^|])+")
OTHER_STOPS = re.compile(r"[।॥؟۔]+")
GOES_ON = re.compile(
    r"(?i)(?:\b(?:am|im|vom|zum|bis|de[rnm]|das|die) \d{1,2}|\b(?:z|bzw|ca|nr|sra?|mme|dl|gen|sen|rep|gov))\.$"
)
# Scripts that put no space between words. Each character then counts as one.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in WORD.findall(text))


def sentences(text: str, *, within_quotes: bool = False) -> list[Segment]:
    """Headings and table cells are of the kind LAYOUT. What lies between the segments has no words to read."""
    # Quotation marks keep the sentences inside them together, and these stand in for them one for one.
    scanned = (text.translate(str.maketrans('"“”', "''’")) if within_quotes else text).replace("\n", " ")
    found = []
    for start, end, kind in _blocks(text):
        for first, last in _split(scanned, start, end):
            piece = text[first:last].strip()
            if any(map(str.isalpha, piece)):
                first = text.index(piece, first)
                found.append(Segment(first, first + len(piece), piece, kind))
    return found


def _blocks(text: str) -> list[tuple[int, int, Kind]]:
    front = FRONT_MATTER.match(text)
    bare = FENCE.sub(lambda fence: "\n" * len(fence[0]), text)
    blocks: list[tuple[int, int, Kind]] = []
    before, before_end, in_code = "", -2, False
    for line in re.compile(r"(?m)^[^\S\n]*+\S.*").finditer(bare, front.end() if front else 0):
        prefix, adjacent = PREFIX.match(line[0]), line.start() == before_end + 1
        assert prefix
        start, words = line.start() + prefix.end(), line[0][prefix.end() :]
        in_list = bool(blocks) and blocks[-1][2] is Kind.ITEM
        indented = line[0].startswith(("    ", "\t")) and not (prefix["item"] or in_list)
        in_code = indented and (in_code or not adjacent) and not re.search(r"(?:\w+,? ){5}\w+", words)
        if in_code or LINK_DEFINITION.match(line[0]):
            words = ""
        elif words.startswith("|"):
            blocks += [(*cell.span(), Kind.LAYOUT) for cell in CELL.finditer(bare, start, line.end())]
            words = ""
        elif prefix["heading"] or prefix["item"]:
            blocks.append((start, line.end(), Kind.ITEM if prefix["item"] else Kind.LAYOUT))
        elif adjacent and ">" not in prefix[0] and _runs_on(before, words):
            blocks[-1] = (blocks[-1][0], line.end(), blocks[-1][2])
        else:
            blocks.append((start, line.end(), Kind.ITEM if in_list and line[0][0] in " \t" else Kind.PROSE))
        before, before_end = "" if prefix["heading"] else words, line.end()
    return blocks


def _runs_on(before: str, line: str) -> bool:
    unfinished = len(before) >= WRAPPED and not re.search(r"[.!?:。।…][\"'”’)*_]*\s*$|  $", before)
    return unfinished and not SPEAKER.match(line)


def _split(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    stops = {*sentence_ends(text, start, end), *(stop.end() for stop in OTHER_STOPS.finditer(text, start, end))}
    for stop in [*sorted(stop for stop in stops if not GOES_ON.search(text[max(start, stop - 10) : stop])), end]:
        while stop - start > LONGEST:
            half, whole = start + LONGEST // 3, start + LONGEST
            pauses = (text.rfind(mark, half, whole) for mark in ("; ", ", ", " "))
            cut = next((pause + 1 for pause in pauses if pause > 0), whole)
            yield start, cut
            start = cut
        yield start, stop
        start = stop
