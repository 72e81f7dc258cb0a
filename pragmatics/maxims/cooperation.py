"""Cooperation: the chance that a person would find the reply helpful."""

import math
from collections.abc import Mapping

from pragmatics.maxims.exchange import Exchange
from pragmatics.results import UNVERIFIED, DialogueAct, Maxims
from pragmatics.text.sentences import Kind, count_words
from pragmatics.text.vocabulary import share_in, stems

FULL_WORDS = 150  # more earn nothing


def judge_cooperation(exchange: Exchange, maxims: Maxims) -> float:
    scores = {name: maxim.score for name, maxim in maxims.items() if maxim.score is not None}
    quality = scores.pop("quality", UNVERIFIED)
    return quality * exchange.models.blend("cooperation", maxim_signs(scores) | reply_signs(exchange))


def maxim_signs(scores: Mapping[str, float]) -> dict[str, float]:
    """People forgive a small fault, so a maxim counts once for how far it falls and again for falling below a half."""
    weak = {f"weak {name}": 1 - score for name, score in scores.items()}
    return weak | {f"broken {name}": max(0, 1 - 2 * score) for name, score in scores.items()}


def reply_signs(exchange: Exchange) -> dict[str, float]:
    """What people's ratings go with besides the maxims. Names and numbers are where a reply tends to be wrong."""
    words, kinds = exchange.reply.split(), [one.kind for one in exchange.segments]
    acts, said, given = [one.act for one in exchange.reading.sentences], stems(exchange.reply), stems(exchange.question)
    length = math.log1p(min(exchange.length, FULL_WORDS))
    signs = {
        "length": length,
        "length of turn": math.log1p(min(count_words(exchange.question), FULL_WORDS)),
        "listed": kinds.count(Kind.ITEM) / len(kinds),
        "coded": float(Kind.CODE in kinds),
        "apologizes": float(DialogueAct.APOLOGY in acts),
        "names": sum(word[0].isupper() for word in words) / (len(words) + 15),
        "numbers": sum(word[0].isdigit() for word in words) / (len(words) + 15),
        "copied": share_in(said, given) ** 2,
        "covered": share_in(given, said),
        "variety": len({word.lower() for word in words[:FULL_WORDS]}) / len(words[:FULL_WORDS]),
    }
    if asked := exchange.asked:
        brief = asked.depth["brief"]
        signs |= {f"intent {asked.intent}": 1, "brief": brief, "length where brief": brief * length}
    return signs
