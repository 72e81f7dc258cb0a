"""Word problems, and the same ones with other names and numbers, with the layer and without."""

import random
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from pragmatics.text.grammar.lexicon import tags
from pragmatics.text.sentences import words
from pragmatics.text.vocabulary import NUMBERS
from training.data.rows import Row
from training.evaluation.answering import on_and_off, question_in
from training.evaluation.tasks.answers import WORKING_TOKENS
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.matching import ends_with_number
from training.metrics.measures import Mean

NAMES = ("Noor", "Kai", "Sasha", "Remy", "Ari", "Jun", "Tayo", "Kiran")  # for anyone, so that pronouns may stay
PERSON = re.compile(r"\b([A-Z][a-z]{2,})(?: (?:has|had|wants|buys|bought|needs|gets|makes|spends|earns|goes|went)\b)")
VALUE, STEP = re.compile(r"\d*\.?\d+"), re.compile(r"<<([\d.]+(?:[-+*/][\d.]+)+)=([\d.]+)>>")
COMMON = {0, 1, 2, 3, 4, 7, 12, 24, 30, 52, 60, 100}  # which a solution may also take from "twice" or "a week"
TRIES = 40


def _worked(sum_: str, values: dict[Fraction, Fraction]) -> Fraction:
    """Products before sums. Each number stands for its value."""
    terms, parts = [Fraction(0)], re.split(r"([-+*/])", "+" + sum_)[1:]
    for sign, number in zip(parts[::2], parts[1::2], strict=True):
        value = values.get(Fraction(number), Fraction(number))
        terms += [value if sign == "+" else -value] if sign in "+-" else []
        terms[-1] *= value if sign == "*" else 1 / value if sign == "/" else 1
    return sum(terms, Fraction(0))


def varied(question: str, solution: str, answer: str, chance: random.Random) -> tuple[str, str] | None:
    """The question and its answer, from replaying the solution's <<sums>>. None if a number's origin is unclear."""
    steps, written = STEP.findall(solution), VALUE.findall(question)
    if not steps or len(steps) != solution.count("<<") or re.search(r"\d[,:/]\d|%", question):
        return None
    given, results = list(map(Fraction, written)), [Fraction(result) for _, result in steps]
    used = {Fraction(number) for sum_, _ in steps for number in VALUE.findall(sum_)}
    is_traced = used <= {*given, *results, *COMMON} and {*given, *results[:-1]} <= used
    is_clear = len({*given, *results}) == len(given) + len(results) and not COMMON & set(results)
    fixed = COMMON | {NUMBERS.get(word) for word in words(question)}
    free = [one for one in given if one.denominator == 1 and one not in fixed]
    if not (is_traced and is_clear and free and str(results[-1]) == answer.replace(",", "")):
        return None
    for _ in range(TRIES):
        values = {one: Fraction(chance.randint(max(2, int(one * 0.7)), int(one * 1.5))) for one in free}
        after = [values.get(one, one) for one in given]
        for (sum_, _), result in zip(steps, results, strict=True):
            values[result] = _worked(sum_, values)
            if values[result] <= 0 or values[result].denominator > result.denominator:
                break
        else:
            keeps_order = sorted(given) == [one for _, one in sorted(zip(after, given, strict=True))]
            if keeps_order and len(set(after)) == len(after) and values[results[-1]] != results[-1]:
                new = {text: str(values[one]) for text, one in zip(written, given, strict=True) if one in free}
                people = [
                    name
                    for name in dict.fromkeys(PERSON.findall(question))
                    if tags(name.lower()) <= {"name", "unknown"}
                ]
                new |= zip(
                    people, (name for name in chance.sample(NAMES, len(NAMES)) if name not in question), strict=False
                )
                parts = re.split(rf"({VALUE.pattern}|[A-Za-z]+)", question)
                return "".join(new.get(part, part) for part in parts), str(values[results[-1]])
    return None


def run(trial: Trial) -> Outcome:
    def problems(row: Row) -> list[tuple[str, str]]:
        question, solution = row.text("question"), row.text("solution", "answer")
        answer = row.text("answer").rpartition("####")[2].strip()
        try:
            other = varied(question, solution, answer, random.Random(f"{trial.seed} {question}"))
        except ValueError as error:
            raise row.fault("a number in its solution cannot be read") from error
        return [(question, answer), other] if other else []

    asked = [one for pair in trial.sample(list(filter(None, map(problems, trial.rows())))) for one in pair]
    scenarios = [
        question_in(Row({"question": question}, ""), partial(ends_with_number, answer=answer), WORKING_TOKENS)
        for question, answer in asked
    ]
    name, runs = on_and_off(trial, scenarios) if scenarios else ("", [])
    layer, plain = ([int(not pair[side].failed) for pair in runs] for side in (0, 1))
    measures: dict[str, Callable[[list[int]], list[int]]] = {
        "right": lambda right: right[::2],
        "right_varied": lambda right: right[1::2],
        "drop": lambda right: [was - now for was, now in zip(right[::2], right[1::2], strict=True)],
    }
    figures = [Figure(key, Mean(), of(layer), of(layer), {"plain": of(plain)}) for key, of in measures.items()]
    examples = [
        {"question": question, "answer": answer, "reply": ours.reply, "plain": theirs.reply}
        for (question, answer), (ours, theirs) in zip(asked, runs, strict=True)
    ]
    return Outcome(examples, figures, name)
