"""Words that point, and what they point at where the conversation or the clock tells."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pragmatics.annotate.deixis.discourse import discourse
from pragmatics.annotate.deixis.people import person
from pragmatics.annotate.deixis.places import place
from pragmatics.annotate.deixis.scene import Pointer, Scene
from pragmatics.dialogue import Utterance
from pragmatics.results import Deixis, DeixisKind, Span
from pragmatics.text.dates import relative_times
from pragmatics.text.grammar.tokens import tokenize

__all__ = ["find_deixis"]

REPEATS = 20  # uses of one word that are resolved in a turn: each costs a search of what came before
RULES = ((DeixisKind.PERSON, person), (DeixisKind.PLACE, place), (DeixisKind.DISCOURSE, discourse))


def find_deixis(
    sentences: Sequence[Span],
    turn: Utterance,
    earlier: Sequence[Utterance],
    now: datetime,
    has_evidence: bool = False,
) -> tuple[Deixis, ...]:
    """In order. A word that points twice at the same thing is listed once."""
    scene = Scene(sentences, turn, earlier, has_evidence)
    found: dict[tuple[str, str | None], Deixis] = {}
    uses: Counter[str] = Counter()
    for number, sentence in enumerate(sentences):
        tokens = tokenize(sentence.text)
        dated = {at: Pointer(one.end, one.referent) for at, one in relative_times(tokens, now).items()}
        at = 0
        while at < len(tokens):
            kind, pointer = DeixisKind.TIME, dated.get(at)
            for other, rule in RULES:
                if not pointer and not tokens[at].isa("name") and uses[tokens[at].word] < REPEATS:
                    kind, pointer = other, rule(scene, number, tokens, at)
            if pointer:
                uses[tokens[at].word] += 1
                start, end = tokens[at].start, tokens[pointer.end - 1].end
                if sentence.text[start:end].lower().startswith(tokens.words(at, pointer.end)):
                    end = start + len(tokens.words(at, pointer.end))  # the "I" of "I'm"
                text = sentence.text[start:end]
                deixis = Deixis(sentence.start + start, sentence.start + end, text, kind, pointer.referent)
                found.setdefault((tokens.words(at, pointer.end), pointer.referent), deixis)
            at = pointer.end if pointer else at + 1
    return tuple(found.values())
