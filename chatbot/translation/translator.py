"""Translate a document sentence by sentence, and leave all between the sentences as it is."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from chatbot.backends.engines import Engines
from chatbot.errors import GriceError
from chatbot.files.subtitles import read_cues
from chatbot.models.encoders import fetch_encoders
from chatbot.models.names import short_name
from chatbot.progress import Progress
from chatbot.settings import ALIASES
from chatbot.translation.fields import Fields, json_values, table_cells
from chatbot.translation.interpreter import NOT_TRANSLATED, Interpreter, Rendering, untranslated
from chatbot.translation.languages import SAMPLE, SHORT, TABLE, language_name, likeliest_languages
from chatbot.translation.layout import Document, Layout
from chatbot.translation.markup import (
    bare,
    keeps_markup,
    link_labels,
    marked_up,
    runs_of,
    with_full_links,
    with_short_links,
)
from chatbot.translation.routes import Leg, NoRouteError, Router
from chatbot.translation.subtitles import Subtitles
from chatbot.translation.verbatim import without_verbatim
from pragmatics.models.downloads import MULTILINGUAL_ENCODER
from pragmatics.text.sentences import count_words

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


def layout_of(text: str) -> Layout:
    """By its content, since a text that is piped or pasted has no name."""
    if (cues := read_cues(text)) is not None:
        return Subtitles(text, cues)
    if (fields := json_values(text) or table_cells(text)) is not None:
        return Fields(text, fields)
    return Document(text)


def detect(text: str) -> str | None:
    """None for a text with no words to translate."""
    return _language_of(_prose(layout_of(text)))


def _prose(layout: Layout) -> list[str]:
    stripped = (" ".join(without_verbatim(one.text).split()) for one in layout.sentences)
    return [text for text in stripped if any(map(str.isalpha, text))]


def _language_of(prose: Sequence[str]) -> str | None:
    """From sentences throughout it."""
    return likeliest_languages(" ".join(prose[:: sum(map(len, prose)) // SAMPLE + 1]))[0] if prose else None


def translate(
    engines: Engines, text: str, target: str, source: str | None = None, model: str | None = None
) -> Translation:
    """`target` and `source` are codes from `find_language`."""
    if (words := count_words(text)) > MOST_WORDS:
        raise GriceError(f"The text has {words:,} words, and the limit is {MOST_WORDS:,}. Translate it in parts.")
    layout = layout_of(text)
    found = _prose(layout)
    source = source or _language_of(found) or target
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
    labels = link_labels(text)
    lines = [
        Line(bisect.bisect_left(line_ends, one.start) + 1, one.text, with_full_links(one.text, labels), one.text)
        for one in layout.sentences
    ]
    for number, leg in enumerate(legs):
        lines = list(_along(Interpreter(engines, leg), leg, lines, number, len(legs)))
    lines = list(map(_finished, lines))
    translated = layout.filled(line.translation for line in lines)
    notes = [
        f"{short_name(name)} would do better. Get it with: grice models fetch {name}" for name in router.missed[-1:]
    ]
    notes += [
        f"{short_name(leg.model)} is poor at {language_name(leg.source)} into {language_name(leg.target)}, so check "
        "this. The strong model does better: --model strong"
        for leg in legs
        if f"{leg.source}-{leg.target}" in TABLE["poor"].get(ALIASES.get(leg.model.casefold(), leg.model), "").split()
    ]
    return Translation(translated, source, target, legs, lines, [*notes, *engines.notes(text)])


def _finished(line: Line) -> Line:
    """What either leg of a route could not translate goes back to its source."""
    if NOT_TRANSLATED in line.doubts:
        return Line(line.line, line.source, line.source, line.source, (NOT_TRANSLATED,))
    return replace(line, translation=with_short_links(line.translation, line.source))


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
    for source, runs in zip(texts, all_runs, strict=True):
        whole = rendered[bare(runs)]
        text, sure = marked_up(whole.text, runs, phrases)
        doubts = whole.doubts + (MISPLACED,) * (not sure)
        marked = replace(whole, text=text, first=whole.first if text == whole.text else text, doubts=doubts)
        done.append(marked if keeps_markup(source, text) else untranslated(source))
    return done


def _check_language(leg: Leg, done: Sequence[Rendering]) -> None:
    text = " ".join(one.text for one in done)
    is_right = leg.target in likeliest_languages(text)[: 1 if len(text) >= SHORT else 2]
    if not is_right or sum(one.score for one in done) < NONSENSE * len(done):
        raise NoRouteError(
            f"What {short_name(leg.model)} wrote is no translation into {language_name(leg.target)}. "
            "Leave out --model, or give another."
        )
