"""A sentence's literal form, read from its word order, since people leave out question marks."""

import re

from pragmatics.results import Form
from pragmatics.text.data_files import word_list
from pragmatics.text.grammar.clauses import command_at, question_at, statement_at
from pragmatics.text.grammar.phrases import REACH, clause_end, noun_phrases
from pragmatics.text.grammar.tokens import Tokens, tokenize
from pragmatics.text.sentences import segment

ASKS = re.compile(r"[?？][\W_]{0,8}$")
TAG = re.compile(r"(?:^| ), (?:right|ok|okay|correct|\w+ (?:not )?(?:i|you|he|she|it|we|they|there)) \?$")
WH = r"(?:whats?|when|where|who|why|how)\b"
SCENE = re.compile(r"(?i)when (?:\w{2,}ing|i|we|you|an?|the|my|it)\b")
SECOND_QUESTION = re.compile(rf"(?i),? (?:and|also|plus)(?: also)? (?=which\b|(?:for |in |at )?{WH})|, (?={WH})")


def sentence_form(text: str) -> Form:
    """A statement or a fragment that ends in a question mark is interrogative. A command stays a command."""
    form, _ = _main_clause(tokenize(text))
    return Form.INTERROGATIVE if form is not Form.IMPERATIVE and ASKS.search(text) else form


def is_polar(text: str) -> bool:
    """Whether "yes" or "no" would answer it."""
    tokens = tokenize(text)
    form, start = _main_clause(tokens)
    if TAG.search(tokens.words(len(tokens) - 5, len(tokens))):
        return True
    if _offers_choice(tokens, start):
        return False
    if tokens.words(start, start + 2) in ("how about", "what about"):
        suggests = tokens[start].word == "how" or tokens[start + 2].isa("gerund", "time", "period")
        return suggests and tokens[start + 2].word not in ("you", "yourself", "yours")
    if form is Form.INTERROGATIVE:
        return tokens[start].isa("auxiliary") or tokens.words(start, start + 3) in ("why do not", "why not")
    open_ended = any(token.isa("wh") for token in tokens) or tokens[0].word == "and"
    elliptical = tokens[start].word in word_list(__file__, "form", "elliptical")
    return bool(ASKS.search(text)) and not open_ended and (form is Form.DECLARATIVE or elliptical)


def parts_of(ask: str) -> list[str]:
    """The questions in one sentence. What comes before the first may only set the scene."""
    first, *rest = SECOND_QUESTION.split(ask)
    asks = re.search(rf"(?i)\b(?:which|{WH})", first) or is_polar(first) or sentence_form(first) is Form.IMPERATIVE
    return [first, *rest] if (asks and not SCENE.match(first)) or not rest else rest


def open_question(turn: str) -> str | None:
    """The yes-or-no question with which a turn ends, but for one more sentence at most."""
    for part in reversed(segment(turn)[-2:]):
        if part.worded and is_polar(part.text):
            return part.text
        if part.text.endswith("?"):
            break
    return None


def _offers_choice(tokens: Tokens, start: int) -> bool:
    vague = word_list(__file__, "form", "vague")
    rest = tokens.between(start, len(tokens))
    if any(token.word in ("any", "ever", "either", "anything") for token in rest):
        return False
    return any(token.word == "or" and tokens[at + 1].word not in vague for at, token in enumerate(rest, start))


def _main_clause(tokens: Tokens) -> tuple[Form, int]:
    """The first question, or else the first command, or else the first statement, and where it starts."""
    found: dict[Form, int] = {}
    place = 0
    while place < min(len(tokens), 3 * REACH):
        start = _after_openers(tokens, place)
        joined = Form.DECLARATIVE in found and tokens[start - 1].isa("coordinator", "mark")
        form = _form_at(tokens, start)
        listed = joined and form is Form.IMPERATIVE and tokens[start - 1].word != "please"
        vocative = tokens[start].isa("noun") and not tokens[start].isa("verbal") and tokens[start + 1].word == ","
        # In "I left and had dinner" the second verb shares the subject of the first.
        shares_subject = joined and tokens[start].isa("auxiliary") and tokens[start - 1].isa("coordinator")
        if (
            listed
            or (shares_subject and not (tokens[start + 1].isa("nominative") or question_at(tokens, start)))
            or vocative
            or (joined and tokens[start].word in ("which", "who") and not tokens[start + 2].isa("personal"))
        ):
            form = Form.FRAGMENT
        found.setdefault(form, start)
        end = clause_end(tokens, start + 2, whole=True) if form is not Form.FRAGMENT else clause_end(tokens, start + 1)
        if form in (Form.INTERROGATIVE, Form.IMPERATIVE) or (tokens[end].word == ":" and form is not Form.FRAGMENT):
            break
        place = max(end, place + 1)
    order = (Form.INTERROGATIVE, Form.IMPERATIVE, Form.DECLARATIVE, Form.FRAGMENT)
    return next(((form, found[form]) for form in order if form in found), (Form.FRAGMENT, 0))


def _after_openers(tokens: Tokens, place: int) -> int:
    start = tokens.skip(place, "opener", "interjection", "mark", most=8)
    if tokens.words(start, start + 2) in ("thank you", "excuse me", "see you"):
        return tokens.skip(start + 2, "opener", "mark")
    return start


def _form_at(tokens: Tokens, start: int) -> Form:
    first = tokens[start]
    if first.isa("wh") or (first.isa("preposition") and tokens[start + 1].word in ("what", "which", "whom", "how")):
        return _wh_form(tokens, start + (not first.isa("wh")))
    if first.isa("auxiliary") and _inverted(tokens, start):
        return Form.INTERROGATIVE
    if command_at(tokens, start) or (first.isa("unknown") and _takes_object(tokens, start)):
        return Form.IMPERATIVE
    if statement_at(tokens, start + first.isa("subordinator")):
        return Form.DECLARATIVE
    rest = tokens.between(start + 1, clause_end(tokens, start + 1))
    finite = any(token.isa("auxiliary") or (token.isa("third") and not token.isa("noun")) for token in rest)
    return Form.DECLARATIVE if finite or (first.isa("nominative") and rest) else Form.FRAGMENT


def _takes_object(tokens: Tokens, start: int) -> bool:
    """A misspelt verb shows itself by what follows it: "sumarize this"."""
    follows = tokens[start + 1].word in ("me", "a", "an", "the", "this", "these", "my", "it", "how")
    return tokens[start - 1].word == "please" or (follows and not statement_at(tokens, start + 1))


def _inverted(tokens: Tokens, start: int) -> bool:
    auxiliary = tokens[start]
    place = start + 1 + (tokens[start + 1].word == "not")
    if auxiliary.word in ("do", "have"):
        person = tokens[place].word in ("i", "you", "we", "they")
        return person or question_at(tokens, start) is not None
    if auxiliary.word == "am":
        return tokens[place].word == "i"
    verb = tokens[place].isa("verbal", "gerund") and not question_at(tokens, start) and not auxiliary.isa("be")
    return bool(noun_phrases(tokens, place)) and not verb


def _wh_form(tokens: Tokens, start: int) -> Form:
    word, after = tokens[start].word, tokens[start + 1]
    if word == "what" and after.word in ("a", "an"):
        return Form.FRAGMENT
    if word == "how" and after.isa("adjective") and (tokens[start + 2].word in ("!", "of")):
        return Form.FRAGMENT
    subject_first = after.isa("personal", "possessive") or after.word == "the"
    if word in ("what", "when", "where") and subject_first and (clause := statement_at(tokens, start + 1)):
        # With no main clause to follow, it is a question that lacks its auxiliary: "where you going".
        rest = tokens.between(clause.rest, clause.rest + REACH)
        if any(token.isa("auxiliary", "nominative", "third") or token.word in (",", "it") for token in rest):
            return Form.DECLARATIVE
    return Form.INTERROGATIVE
