"""What "it", "they", "this", "the above" and "the second one" point to."""

import re

from pragmatics.annotate.deixis.scene import OPENING, Pointer, Scene, listed, noun_chunks
from pragmatics.dialogue import Role
from pragmatics.text.data_files import table
from pragmatics.text.grammar.clauses import statement_at
from pragmatics.text.grammar.lexicon import lemma
from pragmatics.text.grammar.phrases import REACH, bare_phrase
from pragmatics.text.grammar.tokens import Tokens, tokenize

ITEM = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])[ \t]+(.{1,80})", re.MULTILINE)
LONGEST_LIST = 8000  # characters of the last reply in which its items are looked for
ITEM_NOUNS = ("one", "option", "point", "item", "idea", "step")
PLURALS = ("they", "them", "their")
FILE = "the attached file"


def pronoun(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    """It is resolved to a noun phrase only where there is just one: in its turn, or else in the speaker's last."""
    word = tokens[place].word
    if word not in ("it", *PLURALS):
        return None
    reply = _reply(scene)
    edits = word == "it" and any(lemma(one.word) in listed("editing") for one in tokens.between(place - 2, place + 5))
    if chunks := _chunks_before(scene, number, tokens, place):
        antecedent = None if edits and reply else _only(chunks, word in PLURALS)
        return Pointer(place + 1, antecedent) if antecedent else None
    if (shown := _shown(scene, number, tokens, place)) or edits or not reply:
        return Pointer(place + 1, shown or _given(scene))
    asked = next((said.content for said in scene.history if said.role is scene.turn.role), "")
    topic = _only(list(noun_chunks(tokenize(asked[:OPENING]).between(0, REACH))), word in PLURALS)
    return Pointer(place + 1, topic if topic and topic.split()[0] not in ("a", "an") else f"the subject of {reply}")


def demonstrative(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    word, after = tokens[place].word, tokens[place + 1]
    if word not in ("this", "that", "these", "those") or after.isa("period") or after.word in ("who", "way", "much"):
        return None
    clause = statement_at(tokens, place)
    phrase = None if clause and clause.subject.end == place + 1 else bare_phrase(tokens, place)
    end = phrase.end if phrase and phrase.head.isa("noun") and not phrase.head.isa("adjective") else place + 1
    head, shown = tokens[end - 1].word, _shown(scene, number, tokens, place)
    if end > place + 1 and head not in listed("texts"):
        heard = any(token.word == head for said in scene.before(number, tokens, place) for token in said)
        return Pointer(end, f"the {head} mentioned earlier" if heard else shown)
    if end == place + 1 and not shown and _chunks_before(scene, number, tokens, place):
        return None
    attached = scene.has_evidence and (head in listed("files") or word == "this")
    return Pointer(end, shown or (FILE if attached else _given(scene)))


def description(scene: Scene, number: int, tokens: Tokens, place: int) -> Pointer | None:
    word, after = tokens[place].word, tokens[place + 1]
    if word not in ("the", "your"):
        return None
    recent = after.word in ("last", "previous", "earlier")
    if tokens[place + 1 + recent].word in listed("replies") and (recent or (word == "your" and scene.last_heard)):
        return None if tokens[place + 2 + recent].word == "of" else Pointer(place + 2 + recent, _reply(scene))
    text = after.word in listed("texts")
    side = tokens[place + 1 + text].word
    if side in ("above", "below", "following", "attached"):
        end = place + 2 + (text or tokens[place + 2].word in listed("texts"))
        if tokens[end].isa("period") or (text and tokens[end].isa("determiner", "number")):
            return None
        if side == "attached":
            return Pointer(end, FILE if scene.has_evidence else None)
        return Pointer(end, _shown(scene, number, tokens, place) or (_given(scene) if side == "above" else None))
    ordinals = table(__file__, "words")["ordinals"].split()
    if after.word in (*ordinals, "last") and tokens[place + 2].word in ITEM_NOUNS:
        if tokens[place + 3].word in ("of", "to", "in", "who", "that"):
            return None
        items = ITEM.findall((scene.last_heard or "")[:LONGEST_LIST])
        index = len(items) - 1 if after.word == "last" else ordinals.index(after.word)
        return Pointer(place + 3, _title(items[index]) if 0 <= index < len(items) else None)
    return None


def _chunks_before(scene: Scene, number: int, tokens: Tokens, place: int) -> list[tuple[str, bool]]:
    return [chunk for said in scene.in_turn(number, tokens, place) for chunk in noun_chunks(said)]


def _only(chunks: list[tuple[str, bool]], plural: bool) -> str | None:
    if len(chunks) != 1 or chunks[0][1] != plural:
        return None
    return chunks[0][0] if plural or not any(token.isa("relation") for token in tokenize(chunks[0][0])) else None


def _shown(scene: Scene, number: int, tokens: Tokens, place: int) -> str | None:
    if scene.has_paste:
        return "the pasted text"
    if any(token.isa("quote") for token in tokens.between(place - REACH, place + REACH)):
        return "the quoted text"
    announced = scene.mentioned_from <= scene.sentences[number].end
    return "the text that follows" if announced and scene.mentioned_from < scene.sentences[-1].end else None


def _reply(scene: Scene) -> str | None:
    if scene.last_heard is None:
        return None
    return "the last reply" if scene.hearer is Role.ASSISTANT else "the user's last message"


def _given(scene: Scene) -> str | None:
    return _reply(scene) or (FILE if scene.has_evidence else None)


def _title(item: str) -> str:
    return re.split(r":| [-–—] |\. ", item.replace("**", ""))[0].strip(" .")
