"""Words that point, and what they point at where the conversation or the clock tells."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pragmatics.annotate.deixis.discourse import PLURALS, demonstrative, description, pronoun
from pragmatics.annotate.deixis.expletives import is_expletive
from pragmatics.annotate.deixis.people import participant, third_person
from pragmatics.annotate.deixis.places import place
from pragmatics.annotate.deixis.scene import Pointer, Scene
from pragmatics.dialogue import Utterance
from pragmatics.results import Deixis, DeixisKind, Span
from pragmatics.text.dates import relative_times
from pragmatics.text.grammar.tokens import Tokens, tokenize

__all__ = ["find_deixis"]

REPEATS = 20  # uses of one word that are resolved in a turn: each costs a search of what came before
RULES = (
    (DeixisKind.PERSON, third_person),
    (DeixisKind.PLACE, place),
    *((DeixisKind.DISCOURSE, rule) for rule in (pronoun, demonstrative, description)),
)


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
            if not pointer and not tokens[at].isa("name") and uses[tokens[at].word] < REPEATS:
                kind, pointer = _pointer(scene, number, tokens, at)
            uses[tokens[at].word] += bool(pointer) or tokens[at].isa("pronoun", "object", "possessive")
            if pointer:
                start, end = tokens[at].start, tokens[pointer.end - 1].end
                if sentence.text[start:end].lower().startswith(tokens.words(at, pointer.end)):
                    end = start + len(tokens.words(at, pointer.end))  # the "I" of "I'm"
                text = sentence.text[start:end]
                deixis = Deixis(sentence.start + start, sentence.start + end, text, kind, pointer.referent)
                found.setdefault((tokens.words(at, pointer.end), pointer.referent), deixis)
            at = pointer.end if pointer else at + 1
    return tuple(found.values())


def _pointer(scene: Scene, number: int, tokens: Tokens, at: int) -> tuple[DeixisKind, Pointer | None]:
    """Words are called unresolved only if nothing in their turn could be what they stand for."""
    used = not (scene.is_mentioned(number, tokens, at) or is_expletive(tokens, at))
    for kind, rule in RULES:
        if used and (pointer := rule(scene, number, tokens, at)):
            near_speaker = kind is DeixisKind.PLACE and tokens[at].word != "there"
            if not (pointer.referent or near_speaker) and scene.may_hold_referent(number, tokens, at, pointer.end):
                break
            return DeixisKind.PERSON if tokens[at].word in PLURALS else kind, pointer
    return DeixisKind.PERSON, participant(scene, tokens, at)
