"""Words as people type them, with contractions opened whether or not they have an apostrophe."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pragmatics.text.data_files import table
from pragmatics.text.grammar.lexicon import is_name, tags
from pragmatics.text.memo import memoized

TOKEN = re.compile(
    r"""(?P<quote>"[^"\n]{1,300}"|“[^“”\n]{1,300}”|`[^`\n]{1,300}`|(?<!\w)['‘]\w[^'‘’\n]{0,300}['’](?!\w))"""
    r"|\w+(?:(?:['’./@&-]|(?<=\d)[,:](?=\d))\w+)*[%+#]*|[$€£]\d[\d.,]*(?<=\d)|\S"
)
NEGATED = re.compile(r"(do|does|did|is|are|was|were|has|have|had|could|would|should|must)n'?t")
PREDICATES = ("determiner", "possessive", "adverb", "preposition", "adjective", "gerund", "participle")
CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}


@dataclass(frozen=True, slots=True)
class Token:
    """`word` is in lower case and `text` is fit to print. The halves of a contraction share its span."""

    start: int
    end: int
    word: str
    text: str
    tags: frozenset[str]

    def isa(self, *wanted: str) -> bool:
        return not self.tags.isdisjoint(wanted)


EDGE = Token(0, 0, "", "", frozenset({"mark"}))


class Tokens:
    """A sentence's tokens. Past either end lies a punctuation mark, so that rules need not check their bounds."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens

    def __len__(self) -> int:
        return len(self._tokens)

    def __iter__(self) -> Iterator[Token]:
        return iter(self._tokens)

    def __getitem__(self, place: int) -> Token:
        return self._tokens[place] if 0 <= place < len(self._tokens) else EDGE

    def between(self, start: int, end: int) -> Sequence[Token]:
        return self._tokens[max(start, 0) : max(end, 0)]

    def words(self, start: int, end: int) -> str:
        return " ".join(token.word for token in self.between(start, end))

    def text(self, start: int, end: int) -> str:
        return " ".join(token.text for token in self.between(start, end)).replace(" 's", "'s")

    def skip(self, place: int, *skipped: str, most: int = 4) -> int:
        return next((at for at in range(place, place + most) if not self[at].isa(*skipped)), place + most)


@memoized(512)
def tokenize(text: str) -> Tokens:
    matches = list(TOKEN.finditer(text))
    typed = ["", *(match[0].lower().replace("’", "'") for match in matches), ""]
    shouted = text.isupper()
    tokens: list[Token] = []
    for place, match in enumerate(matches):
        if match["quote"]:
            tokens.append(Token(*match.span(), match[0], match[0], frozenset({"name", "quote"})))
            continue
        spelling = typed[place + 1]
        written = spelling if shouted else match[0]
        before = tokens[-1] if tokens else EDGE
        opened = None if written in ("ID", "U") else _opened(spelling, before, typed[place + 2])
        for word in opened or [spelling]:
            shown = written[: len(word)] if spelling.startswith(word) else word
            tokens.append(_token(match, word, shown, initial=before.isa("mark") and before.word != ","))
    return Tokens(tokens)


def _token(match: re.Match[str], word: str, shown: str, initial: bool) -> Token:
    found = frozenset({"genitive"}) if word == "'s" else tags(word)
    if "closed" in found and not (shown in ("US", "IT", "WHO") or (shown in ("May", "Will") and not initial)):
        shown = "I" if word == "i" else word if initial or not shown.istitle() else shown
    elif shown[0].isupper() and (
        not initial or (match[0][-2:] in ("'s", "’s") and is_name(word) and "time" not in found)
    ):
        found = frozenset({"name"} | (found & {"plural", "period"}))
    elif "name" in found and shown.islower():
        shown = shown.capitalize()
    return Token(*match.span(), word, shown, found)


def _opened(word: str, before: Token, after: str) -> list[str] | None:
    spelling: str | None = table(__file__, "words")["spellings"].get(word.replace("'", ""))
    stem, _, clitic = word.rpartition("'")
    if spelling:
        opened = spelling.split()
    elif negated := NEGATED.fullmatch(word):
        opened = [negated[1], "not"]
    elif word == "let's" or (word == "lets" and before.isa("mark", "opener", "interjection")):
        opened = ["let", "us"]
    elif stem and clitic in CLITICS:
        opened = [stem, "'s" if clitic == "s" and "closed" not in tags(stem) else CLITICS[clitic]]
    elif (
        word == "its" and before.isa("mark", "opener", "interjection") and not tags(after or ".").isdisjoint(PREDICATES)
    ):
        opened = ["it", "is"]
    else:
        return None
    perfect = after in ("been", "got", "stopped", "started", "quit", "had", "managed")
    if perfect and opened[-1] in ("is", "would"):
        opened[-1] = "has" if opened[-1] == "is" else "had"
    return opened
