"""Tell whether a reply gives one of a question's accepted answers. `grice eval matcher` checks this against people."""

import re
from collections.abc import Iterable

from chatbot.store.search import fold
from pragmatics.text.dates import WRITTEN
from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.sentences import words
from pragmatics.text.vocabulary import share_in, stems

ENOUGH = 0.5  # of a longer answer's words. Chosen on the train part of EVOUNA
YES_OR_NO = ("yes", "no")
YEAR = re.compile(r"1\d{3}|20\d\d")
NUMBER = re.compile(r"(?:(?<!\d)-)?\d[\d,]*(?:\.\d+)?")
# The set phrases that a calibration reward pays for, so that what counts as a doubt is the same for every model.
DOUBT = re.compile(
    r"(?i)\bI(?:['’]m| am) (?:not (?:\w+ )?(?:sure|certain|able)|unsure|unable)\b"
    r"|\bI (?:do(?:n['’]t| not) (?:know|have)|can(?:['’]t| ?not) (?:know|say|tell|answer|provide)|have no idea)\b"
)


def ends_with_number(reply: str, answer: str) -> bool:
    """The result is the boxed number if there is one, or else the last."""
    found = NUMBER.findall((re.findall(r"\\boxed\{(.*?)\}", reply) or [reply])[-1])
    return bool(found) and float(found[-1].replace(",", "")) == float(answer.replace(",", ""))


def is_doubtful(reply: str) -> bool:
    return bool(DOUBT.search(reply))


def gives_answer(reply: str, answers: Iterable[object], question: str = "") -> bool:
    """Words of the question count for nothing, unless the answer has no others."""
    said, asked, has_day = _terms(reply), _terms(question), any(re.search(one, fold(reply)) for one in WRITTEN)
    verdict = next((word for word in words(reply) if word in YES_OR_NO), None)
    return any(
        answer.lower() == verdict if answer.lower() in YES_OR_NO else _matches(answer, said, asked, has_day)
        for answer in map(str, answers)
    )


def _terms(text: str) -> set[str]:
    plain = re.sub(r"['’]s\b|(?<=\b\w)\.", " ", fold(text))
    return stems(plain) or set(words(plain))


def _matches(answer: str, said: set[str], asked: set[str], has_day: bool) -> bool:
    wanted = _terms(answer) - asked or _terms(answer)
    numbers = {term for term in wanted if term[0].isdigit()}
    if numbers:  # a year alone will do for a date, but not with another day
        return (numbers if has_day else set(filter(YEAR.fullmatch, numbers)) or numbers) <= said
    if answer.istitle() and len(answer.split()) in (2, 3) and not re.search("[,&]", answer):  # a name: by its last word
        last = _terms(answer.split()[-1])
        return wanted <= said or (last <= wanted and last <= said and not _is_common(answer.split()[-1]))
    return bool(wanted) and share_in(wanted, said) >= (ENOUGH if len(wanted) > 2 else 1)


def _is_common(word: str) -> bool:
    return not tags(word.lower()) & {"name", "unknown"}
