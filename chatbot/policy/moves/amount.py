"""Say as much as the turn calls for: a sentence, or an answer to each of its questions."""

import re
from dataclasses import replace

from chatbot.messages import MoveName
from chatbot.policy.moves.computing import compute
from chatbot.policy.phrases import has_substance
from chatbot.policy.reading import SURE, TurnReading
from chatbot.policy.rules.answers import FirstAnswer
from chatbot.policy.rules.counts import Count, Words
from chatbot.policy.steps import Answer, Generate, Plan, made
from pragmatics import Intent
from pragmatics.annotate.form import is_polar, parts_of, sentence_form
from pragmatics.constraints.lengths import stated_lengths
from pragmatics.results import Form
from pragmatics.text.sentences import count_words

MOST_PARTS = 4
SHORTEST_PART = 30  # words
WHOLE_QUESTION = 5  # words. A shorter one may lean on the question before it
LONGEST_SIMPLE = 18  # words
UNRELATED = 0.25  # a cosine
# The answer to such a question is one name, date, place or number. Asked who or what someone is, it is a description.
FACTOID = re.compile(
    r"(?i)\b(?:when|what (?:year|date)|how (?:many|tall|old|high|far)|(?:who|what|which)(?:['’]?s| is| was) the"
    r"|who (?!is|are|was|were)[a-z]|(?:what|which) (?!is|are|was|were|do|did|happen|kinds?|types?|sorts?)[a-z]+[^\Ws] )"
)
# Many things, a comparison, a reason or a supposition.
NOT_SIMPLE = re.compile(
    r"(?i)\b(?:each|every|all|and|or|than|versus|vs|between|difference|why|if|about|explain|describe|list)\b"
    r"|\b(?:compar\w+|two|three|four|five|six|seven|eight|nine|ten|dozen|(?:when|how \w+) (?:are|were) the)\b"
    r"|\d[,.]?[^\d,.:]\D*\d|\d%"
)
EXPANSIVE = re.compile(r"(?i)\b(?:explain|detail\w*|step|thorough\w*|example)")  # of a system prompt
STANDS_ALONE = re.compile(r"(?i)(?:how|why|what|who|where|when|which)(?! about| if| else)")
POINTS_BACK = re.compile(r"(?i)\b(?:it|its|they|them|their|this|that|these|those|he|she|one|ones|there)\b")
ANNOUNCES = re.compile(r"(?i)^[\w' ]{0,25}(?:things|questions) ?[:.-] *")
JOINS = re.compile(r"(?i)^(?:(?:oh|and|also|plus),? )+")


def is_simple(turn: TurnReading) -> bool:
    """One short question for one fact. Both its form and the classifier must say so."""
    said = [sentence for sentence in turn.spoken if has_substance(sentence)]
    if len(said) != 1 or turn.has_paste or count_words(said[0]) > LONGEST_SIMPLE or NOT_SIMPLE.search(said[0]):
        return False
    is_closed = FACTOID.search(said[0]) or is_polar(said[0])
    return bool(is_closed) and turn.wants(Intent.FACT) and turn.depth("brief") >= SURE


def answer_briefly(turn: TurnReading, step: Generate) -> Generate | None:
    is_shaped = step.rules or step.hidden_prefill or step.prefill or step.passages or turn.question.attachments
    if is_shaped or not is_simple(turn) or EXPANSIVE.search(turn.instructions):
        return None
    why = "A simple question: if the first sentence answers it, the reply ends there. Ask for more if you want it."
    question = next(filter(has_substance, turn.spoken))
    return replace(
        step, rules=(FirstAnswer(question, is_polar(question)),), moves=step.moves + made(MoveName.BRIEF, why)
    )


def separate_questions(turn: TurnReading) -> Plan[list[str]]:
    """Only where they have nothing to do with each other, or one is for a tool. The model joins the rest better."""
    if turn.has_paste or any(stated_lengths(ANNOUNCES.sub("", turn.text))):
        return []
    parts = []
    for sentence in filter(has_substance, (JOINS.sub("", ANNOUNCES.sub("", one)) for one in turn.spoken)):
        split = parts_of(sentence)
        if sentence_form(sentence) is Form.DECLARATIVE or has_substance(sentence[: sentence.find(split[0])]):
            return []  # it sets a scene, which every part needs
        parts += [JOINS.sub("", part) + "?" * (part[-1:].isalnum() and len(split) > 1) for part in split]
    if not 2 <= len(parts) <= MOST_PARTS or not all(map(STANDS_ALONE.match, parts)):
        return []
    computed = []
    for part in parts:
        computed.append((yield from compute(turn.about(part))))
    later = (part for part, done in zip(parts[1:], computed[1:], strict=True) if not done)
    if any(POINTS_BACK.search(part) or (count_words(part) < WHOLE_QUESTION and not computed[0]) for part in later):
        return []
    if any(computed):  # of two with the same answer, one will do
        return list({done or part: part for part, done in zip(parts, computed, strict=True)}.values())
    are_short = max(map(count_words, parts)) <= LONGEST_SIMPLE
    return parts if are_short and max(turn.similarity(parts[0], parts[1:])) < UNRELATED else []


def leave_room(step: Answer, tokens: int) -> Answer:
    """Keep the answer to one of several questions within its share of the reply. A word is less than two tokens."""
    if not isinstance(step, Generate) or any(isinstance(rule, Count) for rule in step.rules):
        return step
    return replace(step, rules=(*step.rules, Words(most=max(SHORTEST_PART, tokens // 2))))
