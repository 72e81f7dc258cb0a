"""As much of a turn as can be read at a glance, which is without the entailment model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pragmatics.annotate.acts import ActModel, Reading, read_acts
from pragmatics.annotate.deixis import find_deixis
from pragmatics.annotate.presupposition import find_presuppositions
from pragmatics.dialogue import LOOK_BACK, Role, Utterance
from pragmatics.results import Deixis, Presupposition
from pragmatics.text.language import english_share, is_english
from pragmatics.text.memo import some_memo
from pragmatics.text.sentences import count_words, words

NAME_WORDS = 4  # a reply this short may be a foreign name, and is taken to be in the question's language


@dataclass(frozen=True)
class Glance:
    reading: Reading
    deixis: tuple[Deixis, ...]
    presuppositions: tuple[Presupposition, ...]


@some_memo()
def glance_at(models: ActModel, turn: Utterance, earlier: Sequence[Utterance], evidence: str = "") -> Glance:
    """`turn` is not blank."""
    reading = read_acts(models, turn, earlier)
    has_evidence = bool(evidence or turn.evidence or any(one.evidence for one in earlier))
    deixis = find_deixis(reading.spoken, turn, earlier, turn.time or datetime.now(), has_evidence)
    return Glance(reading, deixis, find_presuppositions(reading.spoken))


def turns_before(said: Sequence[Utterance], place: int) -> list[Utterance]:
    recent = said[max(0, place - LOOK_BACK) : place]
    return [one for one in recent if one.role is not Role.SYSTEM and (one.content.strip() or one.evidence)]


def is_readable(turn: Utterance, earlier: Sequence[Utterance]) -> bool:
    share = english_share(turn.content)
    if share is not None and share >= 0.5:
        return True
    if share is None or (count_words(turn.content) <= NAME_WORDS and not re.search("[^\0-\u024f‘-…]", turn.content)):
        asked = english_share(earlier[-1].content) if earlier else None
        if share is None:
            return asked is None or asked >= 0.5
        if asked and asked >= 0.5 and (turn.role is Role.ASSISTANT or earlier[-1].content.rstrip().endswith("?")):
            return True
    # An English instruction may come before or after a text in any language.
    clauses = re.split(r":\s|[\n\"“”]", turn.content.strip())
    return turn.role is Role.USER and any(_is_instruction(clause) for clause in (clauses[0], clauses[-1]))


def _is_instruction(clause: str) -> bool:
    return (count_words(clause) >= 3 or words(clause)[:1] in (["translate"], ["summarize"])) and is_english(clause)
