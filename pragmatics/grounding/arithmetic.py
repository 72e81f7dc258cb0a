"""Find the sums in a text, and work them out. Nothing is passed to `eval`."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from pragmatics.results import Span
from pragmatics.text.vocabulary import TENS, UNITS, stems

NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?"
SIGNS = {
    r"% of|percent of": "/100*",
    r"\+|plus": "+",
    r"-|−|minus": "-",
    r"\*\*|\^|to the power of": "**",
    r"\*|×|·|x|times|multiplied by": "*",
    r"/|÷|divided by": "/",
}
SIGN = "|".join(SIGNS)
TERM = rf"\(*(?:(?<![\w)])[-−])?[$€£]?{NUMBER}\)*"
SUM = rf"(?<![\w.,/:^*+%)-])(?P<sum>{TERM}(?: ?(?:{SIGN}) ?{TERM}){{1,30}}+)"
RESULT = rf"(?P<rough>about |approximately |roughly |around |~ ?)?\*{{0,3}}(?P<result>[-−]?[$€£]?{NUMBER})"
GOES_ON = r"remainder|r\b|with a rem|mod|million|billion|thousand|squared|cubed"
ENDS = rf"(?![\w/^²³]|[.,:]\d| ?(?:{SIGN}) ?[\d(]| \d+/| ?\(?(?:{GOES_ON}))"
NOT_DECIMAL = re.compile(r"(?i)\b(?:binary|octal|hex(?:adecimal)?|base[ -]\d|modul(?:o|ar)|boolean)")
DISOWNED = re.compile(r"(?i)[\"”*]* (?:is|was|would be)(?: not|n['’]t| false| wrong| incorrect| a mistake| an error)")
EQUATION = re.compile(
    rf"(?ai){SUM} ?(?P<is>=|≈|is equal to|equals|is|makes|gives|comes to|which is) ?{RESULT}(?P<percent> ?%)?+{ENDS}"
)
QUESTION = re.compile(rf"(?ai)(?:^|\b(?:is|'s|whats|calculate|compute|out) ){SUM} ?(?:=|equals?)? ?(?:please)?[?.]*$")
OPERATIONS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
SMALL = rf"(?:(?:{'|'.join(TENS)})(?:[ -](?:{'|'.join(UNITS[1:10])})\b)?|{'|'.join(UNITS)})\b"
SCALE = rf"(?: (?:hundred|{'|'.join(SCALES)})){{1,4}}"
SPELT_NUMBER = re.compile(
    rf"\b(?:(?:{SMALL}|a|{NUMBER}){SCALE}(?: (?:and )?{SMALL}{SCALE}){{0,4}}(?: (?:and )?{SMALL})?|{SMALL})"
)
LARGEST = 10**100
FLOAT_ERROR = Fraction(1, 10**12)  # a reply may show what a program prints


@dataclass(frozen=True)
class Sum(Span):
    expression: str
    value: Fraction
    right: bool

    @property
    def correction(self) -> str:
        shown = f"{self.value.numerator:,}" if self.value.denominator == 1 else f"{float(self.value):,.6g}"
        return f"{self.expression} is {shown}"


def work_out(expression: str) -> Fraction | None:
    """None for what is malformed, undefined or huge."""
    source = re.sub(r"[$€£,]", "", expression.lower())
    source = re.sub(r"(÷ ?|divided by | / )(\d+/\d+)", r"\1(\2)", source)
    source = re.sub(SIGN, lambda sign: next(to for one, to in SIGNS.items() if re.fullmatch(one, sign[0])), source)
    try:
        return _value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ArithmeticError, ValueError):
        return None


def written(value: Fraction, money: bool = False) -> str:
    """To the cent, or else exactly if ten decimals do, or else to four decimals or four figures."""
    decimals = next((count for count in range(11) if (value * 10**count).denominator == 1), None)
    if money:
        decimals = 2 * (decimals != 0)
    elif decimals is None:
        decimals = 4 + max(0, len(str(value.denominator // abs(value.numerator))) - 1)
    whole, part = divmod(round(abs(value) * 10**decimals), 10**decimals)
    return f"{'-' * (value < 0)}{whole:,}" + f".{part:0{decimals}}" * bool(decimals)


def in_digits(text: str) -> str:
    """Of text in lower case: "two hundred and five" becomes "205", and "1.5 million" becomes "1500000"."""

    def digits(found: re.Match[str]) -> str:
        total = group = Fraction()
        for word in re.findall(rf"{NUMBER}|[a-z]+", found[0]):
            if word == "hundred":
                group = 100 * (group or Fraction(1))
            elif word in SCALES:
                total, group = total + SCALES[word] * (group or 1), Fraction()
            elif word not in ("and", "a"):
                group += Fraction(word.replace(",", "")) if word[0].isdigit() else _spelt_value(word)
        return written(total + group).replace(",", "")

    return SPELT_NUMBER.sub(digits, text)


def _spelt_value(word: str) -> int:
    return UNITS.index(word) if word in UNITS else 10 * (2 + TENS.index(word))


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Fraction(str(number))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in OPERATIONS:
            second = _value(right)
            if not isinstance(sign, ast.Pow) or (second.denominator == 1 and abs(second) <= 100):
                value = OPERATIONS[type(sign)](_value(left), second)
                if max(abs(value.numerator), value.denominator) < LARGEST:
                    return value
    raise ValueError(node)


def _agrees(value: Fraction, result: str, rough: bool) -> bool:
    """A result may be rounded or cut at its last decimal. A whole number may be rounded, if the value is not one."""
    stated = Fraction(re.sub(r"[$€£,]", "", result).replace("−", "-"))
    decimals = len(result.partition(".")[2])
    error = abs(value - stated)
    slack = Fraction(1, 10**decimals) if decimals else Fraction(1, 2)
    return error < max(slack, FLOAT_ERROR) or (rough and error <= abs(value) / 10)


def stated_sums(sentence: Span) -> Iterator[Sum]:
    if NOT_DECIMAL.search(sentence.text):
        return
    for found in EQUATION.finditer(sentence.text):
        if DISOWNED.match(sentence.text, found.end()):
            continue
        # After an operator it is the tail of an expression with unknowns; "3-5 is 2" may be a range or a score.
        tail = re.search(rf"(?:{SIGN}|\d)\s*$(?<![a-z]x )", sentence.text[: found.start()].lstrip("*-"))
        spelt = found["is"] not in "=≈" and re.fullmatch(r"\d+[-/x]\d+(?:[-/]\d+)?", found["sum"])
        if (value := work_out(found["sum"])) is None or (tail and not tail[0].startswith("**")) or spelt:
            continue
        rough = bool(found["rough"]) or found["is"] == "≈"
        values = [value, 100 * value] if found["percent"] else [value]
        right = any(_agrees(one, found["result"], rough) for one in values)
        yield Sum(sentence.start + found.start(), sentence.start + found.end(), found[0], found["sum"], value, right)


def answered_sum(question: str, reply: Span, working: Sequence[Sum] = ()) -> Sum | None:
    """A question that is just a sum, and a reply with a number that neither the question nor its `working` has."""
    asked = QUESTION.search(question.strip())
    if not asked or re.fullmatch(r"\d+[-/]\d+(?:[-/]\d+)?", asked["sum"]) or (value := work_out(asked["sum"])) is None:
        return None
    if any(step.value == value or not step.right for step in working):
        return None
    worked = {place for step in working for place in range(step.start - reply.start, step.end - reply.start)}
    results = [one for one in re.finditer(f"(?i){RESULT}", reply.text) if one.start("result") not in worked]
    right = [one for one in results if _agrees(value, one["result"], bool(one["rough"]))]
    new = right or [one for one in results if one["result"] not in re.findall(rf"[$€£]?{NUMBER}", asked["sum"])]
    if not new or (not right and re.search(r"\d/\d|remainder|illion", reply.text)):
        return None
    start, end = new[-1].span("result")
    return Sum(reply.start + start, reply.start + end, new[-1]["result"], asked["sum"], value, bool(right))


def is_derived(number: str, question: str, source: str) -> bool:
    """Whether one step leads to it from a number in each, as from "two tickets" and "$12" to 24."""
    asked, given = ([Fraction(one) for one in stems(text) if re.fullmatch(NUMBER, one)] for text in (question, source))
    results = (found for one in asked for other in given for found in (one * other, one + other, abs(one - other)))
    return bool(re.fullmatch(NUMBER, number)) and Fraction(number) in results
