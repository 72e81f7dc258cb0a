"""Turn a question and its answer into one that states a length or a form, and an answer that keeps it."""

import json
import random
import tomllib
from collections.abc import Sequence
from pathlib import Path

from pragmatics.text.sentences import count_words, segment
from training.stages.verifiable import form_reward

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
# At most one of each, applied in this order. A form is listed as often as it should be drawn.
SHAPES = (
    *("bullets", "json") * 3,
    "numbered",
    "sentences",
    "one sentence",
    "few sentences",
    "many sentences",
    "few words",
    "many words",
)
EDGES = ("ends",) * 4 + ("quotes",) * 4 + ("begins",)
LETTERS = ("lower", "upper", "no commas") * 3
TWO_FORMS = 0.3
WORDS, CAPITAL_WORDS = 60, 30  # of an answer. Capitals take three times the tokens.


def with_form(question: str, answer: str, spare: Sequence[str], chance: random.Random) -> tuple[str, str] | None:
    """None if the answer does not lend itself to the forms drawn. `spare` are short sentences for it to end with."""
    kinds = [SHAPES, EDGES, LETTERS]
    drawn = chance.sample(range(len(kinds)), 1 + (chance.random() < TWO_FORMS))
    forms = [chance.choice(kinds[kind]) for kind in sorted(drawn)]
    if forms[0] in SHAPES and forms[1:] and (forms[0] == "json" or forms[1] in EDGES):
        forms.pop()
    most = CAPITAL_WORDS if "upper" in forms else WORDS * (1 + forms[0].startswith("many"))
    text, asks = opening(answer, most), []
    for form in forms:
        words = chance.choice(spare if form == "ends" and chance.random() < 0.6 else WORDING["phrases"].get(form, [""]))
        text, count = _shaped(form, text, words, chance)
        if count == 1 and form in ("bullets", "numbered", "sentences", "many sentences"):
            return None
        asks.append(chance.choice(WORDING["asks"][form]).format(n=count, words=words))
    chance.shuffle(asks)
    asks.insert(0 if chance.random() < 0.75 else chance.randint(1, len(asks)), question)
    bare_ending = any(ask.endswith(f": {words}") for ask in asks[:-1])  # where it stops would not be clear
    asked = chance.choice([" ", " ", "\n", "\n\n"]).join(asks)
    return (asked, text) if text and not bare_ending and form_reward(asked, text) in (1, None) else None


def opening(answer: str, most: int) -> str:
    """Its first sentences, in up to so many words if the first fits."""
    parts, total = segment(answer), 0
    kept = [part for part in parts if (total := total + count_words(part.text)) <= most]
    return answer[: (kept or parts[:1])[-1].end]


def _shaped(form: str, text: str, words: str, chance: random.Random) -> tuple[str, int]:
    """The text in that form, and the count to ask for."""
    parts, length = [part.text for part in segment(text)], count_words(text)
    match form:
        case "bullets" | "numbered":
            marks = [f"{number}." if form == "numbered" else "*" for number in range(1, len(parts) + 1)]
            return "\n".join(map(" ".join, zip(marks, parts, strict=True))), len(parts)
        case "json":
            return json.dumps({"answer": " ".join(parts)}, indent=2, ensure_ascii=False), 0
        case "sentences" | "many sentences":
            return " ".join(parts), len(parts)
        case "one sentence":
            return parts[0], 0
        case "few sentences":
            return " ".join(parts), len(parts) + chance.randint(1, 5)
        case "few words" | "many words":
            return text, max(5, length // 10 * 10 + (chance.choice([10, 20, 50]) if form == "few words" else -10))
    changed = {
        "ends": f"{text} {words}",
        "begins": f"{words} {text}",
        "quotes": '"' + text.replace('"', "'") + '"',
        "lower": text.lower(),
        "upper": text.upper(),
        "no commas": text.replace(",", ""),
    }
    return changed[form], 0
