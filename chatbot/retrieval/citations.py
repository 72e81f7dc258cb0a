"""Say where in its file a passage stands."""

from collections.abc import Iterable, Sequence

from chatbot.messages import Source
from chatbot.retrieval.passages import Passage, in_order
from pragmatics.text.sentences import quote

QUOTED = 40  # characters
UNLINED = (".pdf", ".docx", ".html", ".htm", ".xhtml")  # what is read of these is not what an editor shows


def place_of(passage: Passage) -> str:
    """A page, an article, a line, or else words to search for."""
    is_lined = not passage.name.lower().endswith(UNLINED)
    return passage.place or (f"line {passage.line}" if is_lined else quote(passage.text, QUOTED))


def sources_of(passages: Iterable[Passage]) -> tuple[Source, ...]:
    return tuple(dict.fromkeys(Source(one.name, place_of(one), one.text, one.origin) for one in passages))


def cite(passages: Sequence[Passage]) -> str:
    """As in: lease.txt, lines 3, 12; rules.pdf, page 2."""
    cited = []
    for name, origin in dict.fromkeys((one.name, one.origin) for one in passages):
        own = in_order(one for one in passages if (one.name, one.origin) == (name, origin))
        first, *rest = dict.fromkeys(map(place_of, own))
        if rest and first.startswith(("line ", "page ")):
            first, rest = f"{first[:4]}s{first[4:]}", [place[5:] for place in rest]
        elif first.startswith("at "):
            rest = [place.removeprefix("at ") for place in rest]
        cited.append(", ".join([name, first, *rest]))
    return "; ".join(cited)
