"""Convert a quantity to another unit with pint, or not at all."""

import math
import re
from fractions import Fraction
from functools import cache
from typing import Any

from chatbot.tools.tool import ToolContext
from pragmatics.grounding.arithmetic import NOT_DECIMAL, NUMBER, in_digits
from pragmatics.text.data_files import table

UNIT = r"(?:°? ?[a-z][a-z/²2 -]{0,30}?|['\"])"
AMOUNT = rf"(?P<amount>[-−]?\d+/\d+|[-−]?{NUMBER}|half an? |an? |(?<=in )) ?(?P<unit>{UNIT})"
AMOUNT += r"(?:(?:,| and)? ?(?P<inches>\d{1,2}) ?(?:in|inch|inches|\")?)?"
OPENING = r"(?:(?:please|can you|could you|convert|what(?:'?s| is| are)|how (?:much|long|far|hot|fast|heavy) is) )*"
WORDINGS = (
    re.compile(rf"{OPENING}{AMOUNT} (?:converted )?(?:in|to|into|as|=) (?P<target>{UNIT})"),
    re.compile(rf"how many (?P<target>{UNIT}) (?:(?:are|is) )?(?:there )?(?:in|is|are|make|per|to) {AMOUNT}"),
    re.compile(rf"{AMOUNT} (?:is|are|equals) how many (?P<target>{UNIT})"),
)
SHORTEST_NAME = 4  # pint reads almost any shorter word as a prefix and a symbol
# A "Mb" may be bits or bytes.
BITS = re.compile(r"(?<![A-Za-z])[KMGT]b\b")
DIGITS = 6


def convert_units(context: ToolContext, question: str) -> tuple[str, str] | None:
    """Convert a length, weight, volume, temperature or other quantity. Gives it as it was read, and the result."""
    text = " ".join(in_digits(question.lower().replace("’", "'")).rstrip("?.! ").removesuffix(" please").split())
    found = next(filter(None, (wording.fullmatch(text) for wording in WORDINGS)), None)
    if not found or NOT_DECIMAL.search(question) or BITS.search(question):
        return None
    unit, target = _unit(found["unit"]), _unit(found["target"])
    if (
        not (unit and target)
        or (found["inches"] and (unit != "foot" or found["amount"][0] in "-−"))
        or re.search(r"/0+$", found["amount"])
    ):
        return None
    typed = "0.5" if found["amount"].startswith("half") else found["amount"] if found["amount"][-1:].isdigit() else "1"
    amount = Fraction(typed.replace(",", "").replace("−", "-")) + Fraction(int(found["inches"] or 0), 12)
    if _is_volume(unit) or _is_volume(target):
        unit, target = ("fluid_ounce" if one == "ounce" else one for one in (unit, target))
    given = _registry().Quantity(float(amount), unit)
    if unit == target or not given.is_compatible_with(target):
        return None
    value = given.to(target).magnitude
    value = round(value, 10) + 0 if target.startswith("degree_") else value  # an offset leaves noise around zero
    read = f"{typed} {_named(unit, amount == 1 or ('/' in typed and amount < 1))}" + (
        f" {found['inches']} inches" if found["inches"] else ""
    )
    return read, f"{_rounded(value)} {_named(target, _rounded(value) == '1')}"


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("international_acre = 43560 * foot ** 2")  # pint's own is the US survey acre
    return registry


def _is_volume(unit: str) -> bool:
    return bool(_registry().Unit(unit).is_compatible_with("liter"))


def _unit(words: str) -> str | None:
    spelt = re.sub(r"^(?:degrees?|°) ?(?=[a-z])", "", words.strip()).replace("-", " ").replace(" ", "_")
    if listed := next((name for name, own in table(__file__, "words")["units"].items() if spelt in own.split()), None):
        return str(listed)
    if power := re.fullmatch(r"(square|sq|cubic)_(.+)", spelt):
        return (base := _unit(power[2])) and f"{base}**{3 if power[1] == 'cubic' else 2}"
    if rate := re.fullmatch(r"(.+)_(?:per|an?)_(.+)", spelt):
        parts = [_unit(part) for part in rate.groups()]
        return "/".join(map(str, parts)) if all(parts) else None
    spelt = re.sub(r"(?<=[ml][ei]t)re(?=s?$)", "er", spelt).replace("feet", "foot").replace("inches", "inch")
    spelt = re.sub(r"^tonnes?$", "metric_ton", spelt)
    if len(spelt) < SHORTEST_NAME or not re.fullmatch("[a-z_]+", spelt):
        return None
    named = table(__file__, "words")["named"]["units"].split()
    names = (prefix + name for prefix, name, _ in _registry().parse_unit_name(spelt) if name in named)
    return next((name for name in names if spelt in (name, f"{name}s")), None)


def _named(unit: str, is_one: bool) -> str:
    if unit.startswith("degree_"):
        return f"°{unit[7]}"
    first, _, per = unit.partition("/")
    base, _, power = first.partition("**")
    plural = {"foot": "feet", "inch": "inches"}.get(base, base + "s" * (base not in ("psi", "horsepower", "hertz")))
    reading = next(
        (f" ({how})" for how, own in table(__file__, "words")["readings"].items() if base in own.split()), ""
    )
    name = {"": "", "2": "square ", "3": "cubic "}[power] + (base if is_one else plural) + reading
    return (name + f" per {per}" * bool(per)).removeprefix("international_").replace("_", " ")


def _rounded(value: float) -> str:
    """Whole numbers keep all their digits."""
    shown = round(value) if abs(value) >= 10**DIGITS else float(f"{value:.{DIGITS}g}")
    return "about " * (not math.isclose(shown, value, rel_tol=1e-14)) + f"{shown:,.15g}"
