"""Word's equations (OMML) on one line, as in x=(-b±√(b^2-4ac))/(2a)."""

import re

from chatbot.files.word.parts import Element, find, is_on, tag, value
from chatbot.files.word.styles import Styles, is_left_out

ATOM = re.compile(r".?|\d+(?:\.\d+)?|\([^()]*\)")
SCRIPTED = ("sSub", "sSup", "sSubSup", "rad")
OPERATORS = tuple("=+-−±∓<>≤≥≈≠≡→,;:([{}])")


class Equations:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles

    def linear(self, holder: Element) -> str:
        """Its parts in a row, kept apart where they would otherwise be read as one."""
        parts = [(tag(one), text) for one in ([] if holder is None else holder) if (text := self._part(one))]
        texts = []
        for place, (kind, text) in enumerate(parts):
            before = parts[place - 1][1].rstrip() if place else ""
            after = parts[place + 1][1].lstrip() if place + 1 < len(parts) else ""
            follows = before and not before.endswith(OPERATORS)
            precedes = after and not after.startswith(OPERATORS) and after != "."
            if kind == "f" and (follows or precedes):
                text = f" ({text})" if before[-1:].isdigit() else f"({text})"  # 2½ is no product
            elif kind in SCRIPTED and after[:1].isalnum():
                text += " "
            elif kind == "func" and before[-1:].isalpha():
                text = f" {text}"
            texts.append(text)
        return "".join(texts)

    def _part(self, element: Element) -> str:
        kind = tag(element)
        if kind.endswith("Pr") or kind in ("del", "moveFrom"):
            return ""

        def inner(name: str) -> str:
            return self.linear(find(element, name))

        def each(name: str, separator: str) -> str:
            return separator.join(map(self.linear, element.iterchildren("{*}" + name)))

        def setting(name: str, default: str) -> str:
            return value(element, f"{kind}Pr/{name}", default)

        def scripts() -> str:
            return _script("_", inner("sub")) + _script("^", inner("sup"))

        match kind:
            case "t":
                return str(element.text or "")
            case "r" if is_left_out(self._styles.run_properties(element, "")):
                return ""
            case "f" if setting("type", "bar") == "noBar":
                return f"{inner('num')} over {inner('den')}"
            case "f":
                numerator, denominator = inner("num"), inner("den")
                return f"{_grouped(numerator)}/{_grouped(denominator)}" if numerator or denominator else ""
            case "sSub" | "sSup" | "sSubSup":
                base = inner("e")
                return (_grouped(base) if find(element, "e/f") is not None else base) + scripts()
            case "sPre":
                return f"{scripts()} {inner('e')}"
            case "rad":
                degree = "" if is_on(find(element, "radPr/degHide")) else inner("deg")
                return f"{_grouped(inner('e'))}^(1/{_grouped(degree)})" if degree else f"√{_grouped(inner('e'))}"
            case "nary":
                return f"{setting('chr', '∫')}{scripts()} {inner('e')}"
            case "d":
                return setting("begChr", "(") + each("e", setting("sepChr", "|")) + setting("endChr", ")")
            case "func":
                argument = inner("e")
                return inner("fName") + (argument if argument.startswith("(") else f"({argument})")
            case "limLow" | "limUpp":
                return inner("e") + _script("_" if kind == "limLow" else "^", inner("lim"))
            case "acc" | "bar":
                return _grouped(inner("e")) + setting("chr", "\u0302" if kind == "acc" else "\u0305")
            case "m":
                return "; ".join(map(self._part, element.iterchildren("{*}mr")))
            case "mr":
                return each("e", ", ")
            case "eqArr":
                return each("e", "; ").replace("&", "")  # which only aligns the lines
            case "phant" if setting("show", "1") in ("0", "off"):
                return ""
        return self.linear(element)


def _script(sign: str, text: str) -> str:
    return sign + _grouped(text) if text.strip() else ""


def _grouped(text: str) -> str:
    return text.strip() if ATOM.fullmatch(text.strip()) else f"({text.strip()})"
