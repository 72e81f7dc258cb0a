"""Weigh an answer that can only come from the model's memory. Poems, code, advice and small talk are let be."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from chatbot.backends.protocol import Token
from chatbot.messages import Basis, Grounds, MoveName
from chatbot.policy.confidence import weights_for
from chatbot.policy.gate import Piece, Rule, Verdict
from chatbot.policy.phrases import find_any, prompt, reply, section
from chatbot.policy.reading import ASKS_FACT, TurnReading
from chatbot.policy.rules.doubts import Details, Hedge
from chatbot.policy.steps import Generate, Output, Plan
from pragmatics import Intent, Role
from pragmatics.annotate.form import is_polar
from pragmatics.text.language import is_english
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import stems

PROBE_TOKENS = 10
LONGEST_LOOKUP = 25  # words
SHORT = 0.5  # the chance that a brief reply is wanted
WORD_PROBLEM = re.compile(
    r"(?is)(?=.*\d\b.*\b\d)(?=.*\b(?:how (?:m|l|f|o)|if|total|each|left|solve|equation)|.*[=+*^])"
)
# A definition, a reason, a method or many things.
OPEN_ENDED = re.compile(
    r"(?i)^(?:what|who)(?:['’]?s| is| are| was| were) (?!the )(?:an? )?(?:[^\s'’]+ ){0,2}\S+$"
    r"|^what (?:are|were|happen|cause)"
    r"|\b(?:why|how (?:do|does|did|to|is|are|can)|each|every|some|list"
    r"|mean(?:s|ing)?\W*$|role|purpose|difference|explain|describe|me about|what (?:happen\w*|cause[ds]?|led to)"
    r"|give (?:me |us )?an? (?:\w+ ){0,2}(?:rundown|overview|account|summary|history|explanation|breakdown))\b"
)
# Its answer is worked out, or depends on the user or on a supposition.
NOT_RECALLED = re.compile(
    r"(?i)\n|^how (?:i|we|you)\b|\b(?:do|can|should|am) (?:i|we)\b|\b(?:assum\w+|suppos\w+|hypothetical\w*|would"
    r"|calculat\w+|comput(?:e|ing)|convert|probability|expected|formula for)\b"
)
ASKS_WHICH = re.compile(
    r"(?i)(?:in |on )?(?:which |what (?!is|was|do|did|if|would|will|can|role)\w+ "
    r"|what(?:['’]?s| is| was) (?:the |\w+['’]s ))"
)
# The gap is in the middle or at the end, as in a quiz or a search: "wars in which country…", "…is known as".
HAS_GAP = re.compile(
    r"(?i)^(?!wh|how).*\b(?:in|on|at|to|by|of|from) (?:which|what) "
    r"(?!is|was|do|did|i\b|you|we|the|to|ways?|sense|extent)\w"
    r"|\b(?:called|known as|the|(?-i:an?)|release date)[\s?:._]*$"
)
ORDINAL = re.compile(
    r"(?i)(?<=the )(?:second|third|(?:four|fif|six|seven|eigh|nin|ten)th|2nd|3rd|[4-9]th)[ -]"
    r"(?P<top>(?=\w+est\b|most ))?"
)
ENDS_PROBE = re.compile(r'["\n]')


def weigh(turn: TurnReading, step: Generate) -> Plan[Generate | None]:
    language = _language_of_lookup(turn)
    if step.passages or step.grounds.basis or not (language or turn.is_factual):
        return None
    moves = {move.name for move in step.moves}
    if moves & {MoveName.SOCIAL, MoveName.SHORTEN}:
        return None
    if step.question != turn.question.full_text or WORD_PROBLEM.match(turn.text) or _is_in_the_chat(turn):
        return replace(step, grounds=Grounds(Basis.MODEL))
    is_mute = bool(MoveName.FORM in moves or step.prefill or step.hidden_prefill)
    details = Details(turn.text, counts_numbers=turn.wants(Intent.FACT, sure=0))
    may_mark = not (is_mute or language or MoveName.LENGTH in moves)
    if not (language or is_lookup(turn)):
        return replace(
            step, rules=(*step.rules, *[details] * may_mark), logprobs=may_mark, grounds=Grounds(Basis.MODEL)
        )
    weights = None if is_mute else weights_for(turn.backend.name, turn.settings)
    hedge = Hedge(
        turn.text,
        weights,
        (yield from probe(turn)) if weights else (),
        _doubted(turn),
        is_typical=not (language or is_polar(turn.text)),
        is_mute=is_mute,
        lead=f"{reply('sources_silent')} " * (MoveName.KNOWLEDGE in moves),
        language=language,
        of_the_first=(yield from _of_the_first(turn)) if weights else "",
    )
    rules = (hedge, *step.rules, *[replace(details, from_sentence=1)] * may_mark)
    return replace(step, rules=rules, logprobs=True, temperature=0 if weights else None, grounds=Grounds(Basis.MODEL))


def is_lookup(turn: TurnReading) -> bool:
    """One sentence can answer it with a name, a number or a few words."""
    if count_words(turn.text) > LONGEST_LOOKUP or len(turn.asks) > 1 or OPEN_ENDED.search(turn.text):
        return False
    if ASKS_FACT.match(turn.text):
        return True
    is_common_sense = is_polar(turn.text) and not re.search(r" [A-Z]\w|\d|\b(?:wh\w+|how)\b", turn.text)
    if is_common_sense or NOT_RECALLED.search(turn.text):
        return False
    is_closed = turn.depth("brief") >= SHORT or (ASKS_WHICH.match(turn.text) and not turn.wants(Intent.EXPLAIN))
    return bool(HAS_GAP.search(turn.text) or is_closed)


def _language_of_lookup(turn: TurnReading) -> str:
    """Of a question for one fact that is not in English. Otherwise empty."""
    if turn.files or count_words(turn.text) > LONGEST_LOOKUP or re.search(r"[?\n].", turn.text):
        return ""
    for language, words in section("languages").items():
        if re.match(rf"(?i)¿?(?:{words['asks']})\b", turn.text) and not find_any(words["personal"], turn.text):
            return "" if is_english(turn.text) else str(language)
    return ""


class UntilQuote(Rule):
    def review(self, before: Sequence[Piece], piece: Piece) -> Verdict:
        return Verdict.STOP if before or ENDS_PROBE.search(piece.text) else Verdict.PASS


def probe(turn: TurnReading) -> Plan[tuple[Token, ...]]:
    """The answer in a few words. Its probability is not blurred by the wording, and the reply may not agree with it."""
    step = Generate(turn.question.full_text, hidden_prefill=prompt("probe_prefill"), hint=prompt("probe_hint"))
    step = replace(step, rules=(UntilQuote(),), history=turn.history, max_tokens=PROBE_TOKENS, temperature=0)
    output: Output = yield replace(step, is_draft=True, logprobs=True)
    return tuple(takewhile(lambda token: not ENDS_PROBE.search(token.text), output.tokens))


def _of_the_first(turn: TurnReading) -> Plan[str]:
    """Asked for the second or the fifth, a small model is sure of the first, who is better known."""
    first = ORDINAL.sub(lambda found: "first " * (found["top"] is None), turn.text, count=1)
    return "" if first == turn.text else "".join(token.text for token in (yield from probe(turn.about(first))))


def _doubted(turn: TurnReading) -> dict[str, float]:
    return {
        word: message.grounds.confidence or 0.0
        for message in turn.history
        if message.grounds.is_guess
        for word in stems(message.content)
    }


def _is_in_the_chat(turn: TurnReading) -> bool:
    """Then the answer is read, not remembered, and the weights were not fitted to that."""
    asked = stems(turn.text)
    told = [one.full_text for one in turn.history if one.role is not Role.ASSISTANT and not one.content.endswith("?")]
    told = [text for text in told if count_words(text) > LONGEST_LOOKUP] + [one.text for one in turn.reminders]
    return any(2 * len(asked & stems(text)) > len(asked) for text in [*told, turn.persona.prompt])
