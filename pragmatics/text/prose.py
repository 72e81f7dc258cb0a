"""Find the sentences of a document, and leave its layout and code where they are.

Where a sentence ends is for `sentences.py` to say. Unlike chat, documents have wrapped lines, tables and abbreviations.
"""

import bisect
import re
import statistics
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

from pragmatics.text.grammar.lexicon import dictionary, tags
from pragmatics.text.sentences import CODE_LINE, UNSPACED, Kind, Segment, cuts, sentence_ends

LONGEST = 600  # characters: a longer run with no full stop is taken in pieces
WIDTHS = (20, 200)  # at which a text may have been wrapped
FULL = 0.7  # of that width, for a line to run on
FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n){0,60}?---\n")
NOT_PROSE = re.compile(r"(?ims)^[ \t]*(?:\$\$.{0,2000}?\$\$|<(pre|script|style)\b(?:(?!^[ \t]*<\1\b).){0,20000}?</\1>)")
PREFIX = re.compile(
    r"(?P<quote>[ \t]*(?:> ?)*)[ \t]*(?:(?P<heading>#{1,6} +)|(?P<item>(?:[-*+•]|(?P<number>\d{1,3})[.)])[ \t]+"
    r"(?:\[[ xX]\] )?|\[\^\w{1,20}\]: ))?"
)
SPEAKER = re.compile(
    r"(?:[\[(]?\d[\d :./,-]{3,20}(?:\s?[APap][Mm])?[\])]? +(?:- )?)?(?:\*\*)?"
    r"(#?[^\W\d_][\w.'’#-]{0,24}(?: [\w.'’()-]{1,24}){0,3})(?:\*\*:|:\*\*|:) "
)
LINK_DEFINITION = re.compile(r"""\s*\[[^\]^]{1,200}\]: +(?=\S*[/.#]\S)\S++(?: +["'(].*)?\s*$""")
LINK = re.compile(r"\[[^\[\]]{1,300}\]\([^()]{1,500}\)")
CELL = re.compile(r"(?:`[^`]{1,200}`|\\\||[^|])+")
ENDED = re.compile(r"[.!?。।…][\"'”’)*_]*\s*$")
ORDINAL = re.compile(r"(?i)\b(?:am|im|vom|zum|bis|de[rnm]|das|die) \d{1,2}\.$")  # in German
SHORT_WORD = re.compile(r"(?<![\w'’/@.-])(?:[^\W\d_]{1,4}\.){0,3}[^\W\d_]{1,7}(?=\.$)")
NEXT_WORD = re.compile(r"\s{1,20}(\w+)")
_MARKDOWN = MarkdownIt().enable("table").disable(["inline", "html_block", "reference", "lheading"])


def unwrapped(sentence: str) -> str:
    lines = [line.lstrip(" \t>").rstrip() for line in sentence.split("\n")]
    return re.sub(rf"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])", "", "\n".join(lines)).replace("\n", " ")


def sentences(text: str, *, within_quotes: bool = False, join_numbers: bool = True) -> list[Segment]:
    """Headings and table cells are of the kind LAYOUT. What lies between the segments has no words to read.

    With `join_numbers`, a number that stands alone is taken into the sentence that it belongs to.
    """
    # Each change here keeps the length. Quotation marks would keep the sentences inside them together.
    scanned = text.translate(str.maketrans('"“”', "''’")) if within_quotes else text
    scanned = re.sub(r"\n[ \t>]*", lambda gap: " " * len(gap[0]), scanned)
    scanned = LINK.sub(lambda link: "L" * (len(link[0]) - 1) + "l", scanned)
    scanned = re.sub(r"(?<=[.!?])(?:\[\^?\d{1,3}\])+", lambda note: "*" * len(note[0]), scanned)
    found: list[Segment] = []
    for start, end, kind in _blocks(text):
        for first, last in _split(scanned, start, end):
            piece = scanned[first:last]
            first, last = last - len(piece.lstrip()), first + len(piece.rstrip())
            if not any(map(str.isalnum, text[first:last])):
                continue
            one = Segment(first, last, text[first:last], kind)
            if join_numbers and found and _share_a_number(found[-1], text[found[-1].end : first], one):
                before = found.pop()
                one = Segment(before.start, last, text[before.start : last], before.kind)
            found.append(one)
    return [one for one in found if _has_letters(one.text)]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _share_a_number(before: Segment, gap: str, after: Segment) -> bool:
    """Whether a lone number ends what comes before it, or the sentence goes on after one."""
    if gap.strip() or after.end - before.start > LONGEST:
        return False
    runs_on = gap.count("\n") <= 1 and not ENDED.search(before.text[-8:])
    if not _has_letters(after.text):
        return runs_on or "\n" not in gap or before.text.endswith((":", "?"))
    return runs_on and after.text[0].islower() and not _has_letters(before.text.rpartition("\n")[2])


def _code_and_tables(text: str, lines: Sequence[str]) -> tuple[set[int], set[int]]:
    """The numbers of their lines."""
    code = {number for number, line in enumerate(lines) if _is_code(line) or LINK_DEFINITION.match(line)}
    tables = {number for number, line in enumerate(lines) if line.lstrip().startswith("|")}
    for token in _MARKDOWN.parse(text.replace("\r", " ")):
        numbers = range(*token.map or (0, 0))
        if token.type == "table_open":
            tables.update(numbers)
        elif token.type == "fence" or (token.type == "code_block" and not _is_indented_prose(token.content)):
            code.update(numbers)
    return code, tables


def _is_code(line: str) -> bool:
    """With no fence around it. A clause of a contract ends in a semicolon too."""
    clause = line.rstrip().endswith(";") and not re.search(r"=|\w\(", line)
    worded = re.match(r"\s*(?!return )(?:[^\W\d_]+[,:]? ){3}", line[:200])
    return len(line) < 200 and bool(CODE_LINE.match(line)) and not (clause or worded or line.rstrip().endswith("}}"))


def _is_indented_prose(block: str) -> bool:
    words = block.split()
    plain = sum(word.strip(".,;:!?\"'“”").isalpha() for word in words)
    return len(words) >= 6 and plain >= 0.8 * len(words) and bool(re.search(r"[.,!?](?:\s|$)", block))


def _width(text: str, lines: Sequence[str]) -> float | None:
    """At which the text was wrapped, if it was: lines then stop in mid-sentence, and go on in a small letter."""
    broken = [
        len(line)
        for line, following in pairwise(line.lstrip(" \t>") for line in lines)
        if WIDTHS[0] <= len(line) <= WIDTHS[1] and not ENDED.search(line[-8:]) and _is_uncapitalized(following[:1])
    ]
    is_punctuated = 8 * len(re.findall(r"[.!?।](?:\s|$)|。", text)) >= len(broken)
    return statistics.median(broken) if broken and is_punctuated else None


def _is_uncapitalized(letter: str) -> bool:
    return letter.isalpha() and not letter.isupper()


def _blocks(text: str) -> list[tuple[int, int, Kind]]:
    front = FRONT_MATTER.match(text)
    text = "\n" * front.end() + text[front.end() :] if front else text
    text = NOT_PROSE.sub(lambda block: "\n" * len(block[0]), text)
    lines = text.split("\n")
    code, tables = _code_and_tables(text, lines)
    width = _width(text, lines)
    spoken = [bool(SPEAKER.match(line)) for line in lines]
    is_dialogue = sum(spoken) >= max(2, 0.1 * sum(map(bool, lines)))
    blocks: list[tuple[int, int, Kind]] = []
    before, depth = "", 0  # the line above, if it may run on
    for number, (start, line) in enumerate(
        zip(accumulate((len(one) + 1 for one in lines), initial=0), lines, strict=False)
    ):
        prefix, end = PREFIX.match(line), start + len(line)
        assert prefix
        in_list = bool(blocks) and blocks[-1][2] is Kind.ITEM
        open_ended = not ENDED.search(before[-8:])
        # "200. That was a record" may be the end of a sentence, and not an item.
        marked = prefix["heading"] or (
            prefix["item"] and (in_list or prefix["number"] in (None, "1") or not open_ended)
        )
        runs_on = width and len(before) >= FULL * width and not (marked or (is_dialogue and spoken[number]))
        if number in code or not any(map(str.isalnum, line)):
            line = ""
        elif number in tables:
            blocks += [(*cell.span(), Kind.LAYOUT) for cell in CELL.finditer(text, start + prefix.end(), end)]
            line = ""
        elif runs_on and prefix["quote"].count(">") == depth:
            blocks[-1] = (blocks[-1][0], end, blocks[-1][2])
        else:
            item = prefix["item"] or (in_list and line[0] in " \t")
            blocks.append(
                (start + prefix.end(), end, Kind.LAYOUT if prefix["heading"] else Kind.ITEM if item else Kind.PROSE)
            )
        before, depth = "" if prefix["heading"] or line.endswith("  ") else line, prefix["quote"].count(">")
    return blocks


def _split(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in [*(stop for stop in sentence_ends(text, start, end) if not _goes_on(text, start, stop)), end]:
        yield from pairwise([start, *cuts(text, start, stop, LONGEST)])
        start = stop


def _goes_on(text: str, start: int, stop: int) -> bool:
    """Past the full stop of an ordinal, or of an abbreviation that is in no list."""
    before = text[max(start, stop - 80) : stop]
    if ORDINAL.search(before[-10:]):
        return True
    word, following = SHORT_WORD.search(before[-24:]), NEXT_WORD.match(text, stop)
    if not (word and following) or "unknown" not in tags(word[0].lower()):
        return False
    if following[1].islower():
        return True
    if "closed" in tags(following[1].lower()) or not word[0].islower() or not _is_clipped(word[0]):
        return False
    from pragmatics.text.language import is_english, is_unknown

    return is_unknown(word[0]) and is_english(before)


def _is_clipped(word: str) -> bool:
    """As "furn" is from "furnish"."""
    known = _dictionary_words()
    place = bisect.bisect(known, word)
    return any(longer.startswith(word) and len(longer) > len(word) + 2 for longer in known[place : place + 10])


@cache
def _dictionary_words() -> list[str]:
    known = dictionary()
    return sorted({*known.verbs, *known.plurals, *known.adjectives, *known.adverbs})
