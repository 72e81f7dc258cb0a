"""Translate a document sentence by sentence, and leave all between the sentences as it is."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from chatbot.analysis import fetch_encoders
from chatbot.engines import Engines
from chatbot.errors import GriceError
from chatbot.models.names import short_name
from chatbot.progress import Progress
from chatbot.prose import count_words, sentences, unwrapped
from chatbot.translation.interpreter import Interpreter, Rendering
from chatbot.translation.languages import SAMPLE, SHORT, TABLE, language_name, likeliest_languages
from chatbot.translation.markup import bare, marked_up, runs_of
from chatbot.translation.masks import VERBATIM
from chatbot.translation.routes import Leg, NoRouteError, Router
from pragmatics.downloads import MULTILINGUAL_ENCODER

MOST_WORDS = 100_000
BATCH = 48  # sentences
MISPLACED = "a link or emphasis may be on the wrong words"
NONSENSE = 0.4  # a mean estimate


@dataclass(frozen=True)
class Line:
    """One sentence. `first` is its translation before post-editing."""

    line: int
    source: str
    translation: str
    first: str
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Translation:
    text: str
    source_language: str
    target_language: str
    legs: Sequence[Leg] = ()
    lines: Sequence[Line] = ()
    notes: Sequence[str] = ()

    @property
    def model(self) -> str | None:
        return " + ".join(leg.model for leg in self.legs) or None

    def record(self) -> dict[str, Any]:
        return {
            "translation": self.text,
            "source_language": self.source_language,
            "target_language": self.target_language,
            "model": self.model,
            "sentences": [{key: value for key, value in asdict(one).items() if key != "first"} for one in self.lines],
            "notes": list(self.notes),
        }

    def account(self) -> Iterator[str]:
        """The lines that go under it."""
        if self.legs:
            models = ", then through English by ".join(short_name(leg.model) for leg in self.legs)
            yield f"{language_name(self.source_language)} to {language_name(self.target_language)}, by {models}."
        yield from self.notes
        yield from (
            f"Doubtful, line {one.line}, as {one.doubts[0]}: “{one.translation}”" for one in self.lines if one.doubts
        )


def detect(text: str) -> str:
    """From sentences throughout it, without their code and addresses."""
    found = sentences(text)
    sample = " ".join(one.text for one in found[:: sum(len(one.text) for one in found) // SAMPLE + 1])
    return likeliest_languages(re.sub(VERBATIM, "", sample))[0]


def translate(
    engines: Engines, text: str, target: str, source: str | None = None, model: str | None = None
) -> Translation:
    """`target` and `source` are codes from `find_language`."""
    if (words := count_words(text)) > MOST_WORDS:
        raise GriceError(f"The text has {words:,} words, and the limit is {MOST_WORDS:,}. Translate it in parts.")
    found = sentences(text, within_quotes=True)
    source = source or (detect(text) if found else target)
    if source not in TABLE["languages"]:
        raise GriceError(
            f"The text seems to be in a language that Grice does not know ({source}). If not, give --from."
        )
    if source == target or not found:
        note = f"The text is already in {language_name(target)}." if found else "The text has no words to translate."
        return Translation(text, source, target, notes=[note])
    router = Router(engines)
    legs = router.route(source, target, model)
    fetch_encoders(engines.report, [MULTILINGUAL_ENCODER])
    line_ends = [end.start() for end in re.finditer("\n", text)]
    said = [unwrapped(one.text) for one in found]
    lines = [
        Line(bisect.bisect_left(line_ends, one.start) + 1, words, words, words)
        for one, words in zip(found, said, strict=True)
    ]
    for number, leg in enumerate(legs):
        lines = list(_along(Interpreter(engines, leg), leg, lines, number, len(legs)))
    parts, place = [], 0
    for one, line in zip(found, lines, strict=True):
        gap = text[place : one.start]
        parts += [gap or " " * bool(place and line.translation[0].isascii()), line.translation]
        place = one.end
    notes = [
        f"{short_name(name)} would do better. Get it with: grice models fetch {name}" for name in router.missed[-1:]
    ]
    return Translation("".join(parts) + text[place:], source, target, legs, lines, [*notes, *engines.notes(text)])


def _along(interpreter: Interpreter, leg: Leg, lines: Sequence[Line], number: int, legs: int) -> Iterator[Line]:
    for start in range(0, len(lines), size := 1 if leg.by_chat and leg.trusted else BATCH):
        batch = lines[start : start + size]
        interpreter.step = Progress("Translating", number * len(lines) + start, legs * len(lines))
        done = _with_markup(interpreter, [line.translation for line in batch])
        if not (start or leg.trusted):
            _check_language(leg, done)
        for line, one in zip(batch, done, strict=True):
            yield replace(line, translation=one.text, first=one.first, doubts=line.doubts + one.doubts)


def _with_markup(interpreter: Interpreter, texts: Sequence[str]) -> list[Rendering]:
    all_runs = list(map(runs_of, texts))
    rendered = interpreter.render(
        [*map(bare, all_runs), *(run.text for runs in all_runs for run in runs if run.before)]
    )
    phrases = {text: one.text for text, one in rendered.items()}
    done = []
    for runs in all_runs:
        whole = rendered[bare(runs)]
        text, sure = marked_up(whole.text, runs, phrases)
        doubts = whole.doubts + (MISPLACED,) * (not sure)
        done.append(replace(whole, text=text, first=whole.first if text == whole.text else text, doubts=doubts))
    return done


def _check_language(leg: Leg, done: Sequence[Rendering]) -> None:
    text = " ".join(one.text for one in done)
    is_right = leg.target in likeliest_languages(text)[: 1 if len(text) >= SHORT else 2]
    if not is_right or sum(one.score for one in done) < NONSENSE * len(done):
        raise NoRouteError(
            f"What {short_name(leg.model)} wrote is no translation into {language_name(leg.target)}. "
            "Leave out --model, or give another."
        )
