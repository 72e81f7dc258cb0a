"""Superscripts and subscripts in plain text, so that 10⁶ does not become 106."""

FIGURES = "0123456789+-−–=()"
RAISED = str.maketrans(FIGURES, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
LOWERED = str.maketrans(FIGURES, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
ORDINALS = ("st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "º", "ª")  # which read as well on the line


def raised(text: str) -> str:
    return text if text.strip().lower() in ORDINALS else _off_the_line(text, RAISED, "^")


def lowered(text: str) -> str:
    return _off_the_line(text, LOWERED, "_")


def _off_the_line(text: str, figures: dict[int, int], sign: str) -> str:
    """In Unicode's own small figures where it has them, and otherwise as in x^n and v_(max)."""
    script = text.strip()
    if set(script) <= set(FIGURES):
        return text.translate(figures)
    if not any(map(str.isalnum, script)):  # such as ® or *
        return text
    return text.replace(script, sign + (script if len(script) == 1 else f"({script})"))
