"""Work out a sum exactly, or not at all."""

import math
import re
from fractions import Fraction

from chatbot.tools.tool import ToolContext
from pragmatics.grounding.arithmetic import NOT_DECIMAL, NUMBER, SUM, in_digits, work_out, written
from pragmatics.text.data_files import word_list
from pragmatics.text.sentences import words
from pragmatics.text.vocabulary import FILLER

ASIDES = FILLER | word_list(__file__, "words", "calculating")
IDIOMS = word_list(__file__, "words", "idioms")
CURRENCIES = {"dollar": "$", "euro": "€"}  # a pound may be a weight
LONGEST = 300  # characters
N = rf"[-−]?[$€£]?{NUMBER}"
PERCENT = rf"({N}) ?(?:%|percent|per cent)"
UNREAD_SIGN = re.compile(r"[^\w\s.,?!:;'\"“”()=#–—-]|[\d²³π]|#!|#\)?\(|\)\(?#|-\(?#")
# Digits in groups or in hexadecimal, a ratio of prices, a divisor or a power with no clear end, or a total with a tip.
UNCLEAR = re.compile(
    rf"\d \d{{3}}\b|\b0x|(?:/|÷|by) ?(?:[$€£]|{PERCENT} of)|power of {N}/"
    r"|\btotal\b.*\b(?:tip|tax|vat|interest)"
)
ROOTS = {"square": 2, "cube": 3}
# Ways to put a sum in words, each with its formula.
SPELT = {
    rf"sum of ({N}) and ({N})|add ({N}) (?:and|to) ({N})": "{} + {}",
    rf"product of ({N}) and ({N})|multiply ({N}) (?:by|and|with) ({N})": "{} × {}",
    rf"(?:subtract|take(?: away)?) ({N}) (?:away )?from ({N})": "{1} - {0}",
    rf"({N}) take away ({N})": "{} - {}",
    rf"(?:divide|split) ({N}) (?:by|between|among) ({N})": "{} ÷ {}",
    rf"how many times does ({N}) go into ({N})": "{1} ÷ {0}",
    rf"(?:double|twice) ({N})": "2 × {}",
    rf"half of ({N})": "{} ÷ 2",
    rf"(\d)[ -]thirds? of ({N})": "{}/3 × {}",
    rf"(\d)[ -]quarters? of ({N})": "{}/4 × {}",
    rf"third of ({N})": "{} ÷ 3",
    rf"quarter of ({N})": "{} ÷ 4",
    rf"(\d+/\d+) of ({N})": "{} × {}",
    rf"{PERCENT} (?:tip|(?:sales )?tax|vat|interest) (?:on|for|of) (?:an? )?({N})(?: bill| meal| dinner)?": "{}% of {}",
    rf"({N}) ?(?:\+|plus) ?{PERCENT}(?! of)": "{0} + {1}% of {0}",
    rf"({N}) ?(?:-|minus) ?{PERCENT}(?! of)": "{0} - {1}% of {0}",
    rf"{PERCENT} off (?:of )?({N})": "{1} - {0}% of {1}",
}


def calculator(context: ToolContext, question: str) -> tuple[str, str] | None:
    """Work out arithmetic that is given in symbols or in words. Gives the sum as it was read, and its result.

    Gives nothing unless the sum accounts for every number, unit and currency in the question.
    """
    if len(question) > LONGEST or NOT_DECIMAL.search(question):
        return None
    text = in_digits(question.lower().replace("’", "'"))
    text = re.sub(rf"({NUMBER}) (dollar|euro)s?\b", lambda amount: CURRENCIES[amount[2]] + amount[1], text)
    return _solve(text) if len(set(re.findall("[$€£]", text))) <= 1 and not UNCLEAR.search(text) else None


def _solve(text: str) -> tuple[str, str] | None:
    text = re.sub(r"(?<=[\d)]) squared", "^2", re.sub(r"(?<=[\d)]) cubed", "^3", text))
    text = re.sub(r"\b(?:add(?: up| together)?|sum|total(?: up| of)?):? (?=[-\d$€£][^a-z]*, )", "sum of ", text)
    for pattern, formula in SPELT.items():
        if spelt := re.search(pattern, text):
            if re.search(r"\d", text.replace(spelt[0], "", 1)):
                return None  # words have no brackets: "half of 10 + 4" is 7 or 9
            text = text.replace(spelt[0], formula.format(*filter(None, spelt.groups())), 1)
            break
    for solver in (_root, _mean, _share, _expression):
        found = solver(text)
        rest = text.replace(found[0], "#", 1) if found else ""
        if found and set(words(rest)) <= ASIDES and not UNREAD_SIGN.search(rest):
            return found[1:]
    return None


def _value(number: str) -> Fraction:
    return Fraction(re.sub(r"[$€£,]", "", number).replace("−", "-"))


def _shown(value: Fraction, asked: str = "") -> str:
    currency = next(iter(re.findall("[$€£]", asked)), "")
    digits = written(value, bool(currency))
    exact = Fraction(digits.replace(",", "")) == value
    return f"{'about ' * (not exact)}{'-' * (value < 0)}{currency}{digits.lstrip('-')}"


def _expression(text: str) -> tuple[str, str, str] | None:
    found = re.search(f"(?a){SUM}", text)
    if not found or found["sum"] in IDIOMS or re.fullmatch(r"\d+([-/])\d+\1\d+|\d{4}-\d{4}", found["sum"]):
        return None
    statement = found["sum"].replace("**", "^")
    statement = re.sub(r" ?(?:\*|x) ?", " × ", statement)
    if (value := work_out(found["sum"])) is None:
        return (found[0], statement, "undefined") if re.search(r"(?:/|÷|by) ?0$", statement) else None
    result = _shown(value, statement)
    if value.denominator > 1 and len(re.findall(r"\d/\d", statement)) > 1:
        result = f"{value}, or {result}"
    return found[0], statement, result


def _root(text: str) -> tuple[str, str, str] | None:
    found = re.search(rf"(?:(square|cube) root|sqrt|√) ?(?:of )?\(?({NUMBER})\)?", text)
    if not found:
        return None
    kind, value = found[1] or "square", _value(found[2])
    root = Fraction(f"{math.pow(value, 1 / ROOTS[kind]):.12g}")
    result = _shown(root) if root ** ROOTS[kind] == value else f"about {written(root)}"
    return found[0], f"the {kind} root of {found[2]}", result


def _mean(text: str) -> tuple[str, str, str] | None:
    found = re.search(rf"(average|mean|sum) of ({N}(?:(?:,? and |, | ){N}){{1,50}})", text)
    if not found:
        return None
    values = [_value(number) for number in re.findall(N, found[2])]
    total = sum(values, Fraction()) / (1 if found[1] == "sum" else len(values))
    return found[0], f"the {found[0]}", _shown(total, found[2])


def _share(text: str) -> tuple[str, str, str] | None:
    share = r"(?:percent(?:age)?|%)"
    part, whole = rf"(?P<part>{N})", rf"(?P<whole>{N})"
    forms = (
        f"{share} of {whole} is {part}",
        f"{part} is what {share} of {whole}",
        f"{part} out of {whole} as a {share}",
    )
    found = next(filter(None, (re.search(form, text) for form in forms)), None)
    if not found or not _value(found["whole"]):
        return None
    percent = _shown(100 * _value(found["part"]) / _value(found["whole"]))
    return found[0], found["part"], f"{percent}% of {found['whole']}"
