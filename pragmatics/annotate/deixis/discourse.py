"""What "it", "this", "the above" and "the second one" point to."""

import re
from collections.abc import Sequence

from pragmatics.annotate.deixis.expletives import is_dummy, is_link
from pragmatics.annotate.deixis.scene import FILE, OPENING, PASTE, Pointer, Scene, listed
from pragmatics.dialogue import Role
from pragmatics.text.data_files import table
from pragmatics.text.grammar.clauses import clauses
from pragmatics.text.grammar.lexicon import lemma
from pragmatics.text.grammar.phrases import NOUNS, REACH, bare_phrase
from pragmatics.text.grammar.tokens import Token, Tokens, tokenize

ITEM = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])[ \t]+(.{1,80})", re.MULTILINE)
LONGEST_LIST = 8000  # characters of the last reply in which its items are looked for
OATHS = ("god", "gosh", "goodness", "hell", "heck")
ITEM_NOUNS = ("one", "option", "point", "item", "idea", "step")


def discourse(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    word, after = tokens[place].word, tokens[place + 1]
    if word == "it":
        return None if is_dummy(tokens, place) else Pointer(place + 1, _antecedent(scene, number, tokens, place))
    if word in ("this", "that", "these", "those"):
        return _demonstrative(scene, number, tokens, place)
    if word not in ("the", "your"):
        return None
    recent = after.word in ("last", "previous", "earlier")
    if tokens[place + 1 + recent].word in listed("replies") and (word == "your" or recent):
        return None if tokens[place + 2 + recent].word == "of" else Pointer(place + 2 + recent, _reply(scene))
    text = after.word in listed("texts")
    side = tokens[place + 1 + text].word
    if side in ("above", "below", "following", "attached"):
        end = place + 2 + (text or tokens[place + 2].word in listed("texts"))
        if tokens[end].isa("period") or (text and tokens[end].isa("determiner", "number")):
            return None
        if side == "attached":
            return Pointer(end, FILE if scene.has_evidence else None)
        follows = "the text that follows" if number + 1 < len(scene.sentences) else None
        return Pointer(end, _shown(scene, tokens, place) or (_given(scene) if side == "above" else follows))
    ordinals = table(__file__, "words")["ordinals"].split()
    if after.word in (*ordinals, "last") and tokens[place + 2].word in ITEM_NOUNS:
        if tokens[place + 3].word in ("of", "to", "in", "who", "that"):
            return None
        items = ITEM.findall((scene.last_heard or "")[:LONGEST_LIST])
        index = len(items) - 1 if after.word == "last" else ordinals.index(after.word)
        return Pointer(place + 3, _title(items[index]) if 0 <= index < len(items) else None)
    return None


def _antecedent(scene: Scene, number: int, tokens: Tokens, place: int) -> str | None:
    if scene.has_paste:
        return PASTE
    before = list(scene.in_turn(number, tokens, place))
    if things := next(filter(None, map(_things, before)), None):
        return things[0] if len(things) == 1 else None
    if found := _shown(scene, tokens, place) or _topic(scene, tokens, place):
        return found
    if any(lemma(token.word) in listed("editing") for token in tokens.between(place - 2, place + 5)):
        return _given(scene)
    if any(len(said) > 5 and clauses(Tokens(said)) for said in before[1:]):
        return f"what the {scene.turn.role} just said"
    return f"the subject of {reply}" if (reply := _reply(scene)) else _given(scene)


def _demonstrative(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    word, before, after = tokens[place].word, tokens[place - 1], tokens[place + 1]
    if (word == "that" and is_link(tokens, place)) or after.isa("period") or after.word in ("who", "way", "much", "of"):
        return None
    subject = any(
        clause.subject.start == place and clause.subject.end == place + 1 for clause in clauses(tokens)[:REACH]
    )
    phrase = None if subject else bare_phrase(tokens, place)
    end = phrase.end if phrase and phrase.head.isa("noun") and not phrase.head.isa("adjective") else place + 1
    end += end == place + 1 and after.word == "one"
    head = tokens[end - 1].word
    shown = _shown(scene, tokens, place)
    if end > place + 1 and head not in listed("texts"):
        said = scene.before(number, tokens, place)
        heard = any(token.word == head for earlier in said for token in earlier)
        return Pointer(end, shown or (f"the {head} mentioned earlier" if heard else None))
    if scene.has_evidence and not shown and (head in listed("files") or word == "this"):
        return Pointer(end, FILE)
    if word == "this" and after.word == "is" and before.isa("mark", "interjection") and tokens[place + 2].isa("name"):
        return None
    own = word == "that" and (place > 4 or (number > 0 and len(scene.sentences[number - 1].text.split()) > 3))
    fallback = f"what the {scene.turn.role} just said" if own and (subject or not scene.last_heard) else _given(scene)
    return Pointer(end, shown or fallback)


def _shown(scene: Scene, tokens: Tokens, place: int) -> str | None:
    if scene.has_paste:
        return PASTE
    near = tokens.between(place - REACH, place + REACH)
    if any(token.isa("quote") for token in near):
        return "the quoted text"
    colon = any(tokens[at].word == ":" and tokens[at + 1].word for at in range(place, place + 12))
    return "the text that follows" if colon else None


def _reply(scene: Scene) -> str | None:
    if scene.last_heard is None:
        return None
    return "the last reply" if scene.hearer is Role.ASSISTANT else "the user's last message"


def _given(scene: Scene) -> str | None:
    return _reply(scene) or (FILE if scene.has_evidence else None)


def _topic(scene: Scene, tokens: Tokens, place: int) -> str | None:
    """A question with "it" for its subject goes on about the last question's topic: "How tall is it?"."""
    asked = next((message.content for message in scene.history if message.role is scene.turn.role), "")
    if not tokens[place - 1].isa("auxiliary") or tokens[place - 1].word == "do":
        return None
    said = tokenize(asked[:OPENING]).between(0, REACH)
    things = _things(said, names=True)
    # "The capital of Peru" and "a poem" were asked for: the topic is then what the reply gave.
    asked_for = any(token.word in ("of", "a", "an", "who") for token in said)
    return things[0] if len(things) == 1 and not asked_for else None


def _things(said: Sequence[Token], names: bool = False) -> list[str]:
    tokens, things, place = Tokens(said), [], 0
    while place < len(said):
        token = said[place]
        opens = token.isa("possessive") or token.word in ("the", "a", "an", "this") or token.isa("name")
        phrase = bare_phrase(tokens, place) if opens else None
        if phrase and phrase.head.isa(*NOUNS) and not phrase.plural and not phrase.head.isa("period", "relation"):
            oblique = tokens[place - 1].isa("preposition") and tokens[place - 1].word not in ("about", "with")
            named = token.isa("name") and not token.isa("quote") and not names
            person = named or any(one.isa("relation") or one.word in OATHS for one in said[place + 1 : place + 2])
            if not (oblique or person or tokens[phrase.end].word in ("to", "of") or phrase.head.isa("adjective")):
                things.append(tokens.text(place, phrase.end))
        place = phrase.end if phrase else place + 1
    return list(dict.fromkeys(things))


def _title(item: str) -> str:
    return re.split(r":| [-–—] |\. ", item.replace("**", ""))[0].strip(" .")
