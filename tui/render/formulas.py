"""Keep a Markdown parser's hands off formulas, whose signs it would take for emphasis, lists, headings and cells.

Each sign is swapped for a stand-in before parsing, and swapped back after. The stand-ins are the 32 code points that
Unicode keeps for a program's own use, one for each ASCII sign, so no offset or line moves.
"""

import re
import string
from collections.abc import Iterator

STAND_INS = "".join(map(chr, range(0xFDD0, 0xFDF0)))
MASK, UNMASK = str.maketrans(string.punctuation, STAND_INS), str.maketrans(STAND_INS, string.punctuation)

OPENER = re.compile(r"\\begin\{[A-Za-z]+\*?\}|\\.|\$+")  # any escape, so that \$ opens nothing
CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
INLINE = ("$", r"\(")
BLANK_LINE = r"\n[ >]*\n"
LATEX = re.compile(r"[\\^=]|_\{")
MARGIN = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*")  # the marks of the quotes and lists that a line is in
LOOK_BACK = 300  # characters, within a line
# From two characters before a dollar sign: it follows a number ("5$", "5 $ or"), or ends something ("($)", "US$,").
AFTER_AMOUNT = re.compile(r".\d\$|\d \$+\s|..\$+(?:[)/,;:]|\.(?!\d)|\*\*)")
# What lies between two dollar signs of money: an emphasized word, or the border of a table's cell.
EMPHASIS = re.compile(r"(?<!\S)\*\*[^\W\d]{2}|(?<=\w\w)\*\*[\s:]")
CELL_BORDER = re.compile(r"(?<!\S)\|(?!\S)")
BRACKETED = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
BARE_SIGNS = re.compile(
    r"""
    (?<=[\d)\]])\*(?=[\d(\[])                      # 2*3, (a)*(b)
    | (?<=\^)\*(?!\*)                              # z^*
    | (?<=[A-Za-z\d\]])\[(?=[^\[\]\n]*\]\()        # f[i](x) is no link
    | [-+*][ ]*\d[\d.,]*[ ]*\n[ >]*[-=]{3,}        # the last line of a sum in columns
    | (?<![^\s>])[-=](?=[ ]*$)                     # a sign on a line of its own is no underline
    """,
    re.VERBOSE | re.MULTILINE,
)


def mask(source: str) -> str:
    source = re.sub(f"[{STAND_INS}]", "\ufffd", source)
    parts, done = [], 0
    for start, end in _formulas(source):
        parts += [source[done:start], _masked(source, start, end)]
        done = end
    return BARE_SIGNS.sub(lambda signs: _masked(signs.string, *signs.span()), "".join([*parts, source[done:]]))


def unmask(text: str) -> str:
    return text.translate(UNMASK)


def _masked(source: str, start: int, end: int) -> str:
    """All but the marks of the quote that the formula stands in."""
    first, *rest = source[start:end].split("\n")
    depth, lines = _quote_depth(_line_before(source, start)), [first.translate(MASK)]
    for line in rest:
        *quotes, text = line.split(">", min(depth, _quote_depth(line)))
        lines.append(">".join([*quotes, text.translate(MASK)]))
    return "\n".join(lines)


def _quote_depth(line: str) -> int:
    margin = MARGIN.match(line)
    return margin[0].count(">") if margin else 0


def _line_before(source: str, place: int) -> str:
    return source[max(0, place - LOOK_BACK) : place].rpartition("\n")[2]


def _formulas(source: str) -> Iterator[tuple[int, int]]:
    place = 0
    while opener := OPENER.search(source, place):
        end = _end_of(opener)
        if end:
            yield opener.start(), end
        place = end or opener.end()


def _end_of(opener: re.Match[str]) -> int | None:
    """Where the formula ends, if this opens one. Within a line, one that is not closed ends with its paragraph."""
    source, mark = opener.string, opener[0]
    closer = mark.replace("begin", "end", 1) if mark.startswith(r"\begin") else CLOSERS.get(mark)
    if closer is None:
        return None
    # It reaches into no code, and past no opener like its own.
    stops = ["`", "~~~", re.escape(mark), re.escape(closer), *([BLANK_LINE] if mark in INLINE else [])]
    found = re.compile(rf"(?:(?!{'|'.join(stops)})(?:\\[^`\n]|.))*+", re.DOTALL).match(source, opener.end())
    body = found[0] if found else ""
    closed = source.startswith(closer, opener.end() + len(body))
    if not (closed or _opens_display(opener, body)):
        body = re.split(BLANK_LINE, body, maxsplit=1)[0]
    if mark.startswith("$") and _is_money(opener, body, closed):
        return None
    return opener.end() + len(body) + (len(closer) if closed else 0)


def _opens_display(opener: re.Match[str], body: str) -> bool:
    starts_line = MARGIN.fullmatch(_line_before(opener.string, opener.start()))
    return bool(opener[0] not in INLINE and starts_line and (re.match(r" *\n", body) or LATEX.search(body)))


def _is_money(opener: re.Match[str], body: str, closed: bool) -> bool:
    """Or a shell's variable, or a restaurant's "$$". For a single sign, this starts from Pandoc's rule."""
    source, mark, end = opener.string, opener[0], opener.end() + len(body)
    before = _line_before(source, opener.start())
    if _opens_display(opener, body):
        return False
    if AFTER_AMOUNT.match(f"{before[-2:]:>2}{mark}{body[:2]}") or EMPHASIS.search(body):
        return True
    if "|" in before and CELL_BORDER.search(BRACKETED.sub("", body)):
        return True
    if not closed:
        return body[:1].isdigit() or end < len(source) or not LATEX.search(body)
    if "\n" in body and not LATEX.search(body):
        return True
    return mark == "$" and (source[end + 1 : end + 2].isdigit() or body[:1].isspace() != body[-1:].isspace())
