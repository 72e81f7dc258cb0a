"""Characters that a symbol font draws as others: in the Symbol font, "5 mg" is 5 μg."""

UNKNOWN = "\ufffd"
PRIVATE = 0xF000  # Word stores a symbol font's character at its code, or at this much more
SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫"
WINGDINGS = {
    " ": (0x20,),
    "☺": (0x4A,),
    "☹": (0x4C,),
    "•": (0x6C, 0x6E, 0x9F, 0xA7),
    "☐": (0x6F, 0x70, 0x71, 0x72, 0xA8),
    "☒": (0x78, 0xFD),
    "←": (0xDF, 0xE7),
    "→": (0xD8, 0xE0, 0xE8),
    "✗": (0xFB,),
    "✓": (0xFC,),
    "☑": (0xFE,),
}
FONTS = {
    "Symbol": dict(enumerate(SYMBOL_LOW, 0x20)) | dict(enumerate(SYMBOL_HIGH, 0xA0)),
    "Wingdings": {code: sign for sign, codes in WINGDINGS.items() for code in codes},
    "Wingdings 2": {0x20: " ", 0x4F: "✗", 0x50: "✓", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"},
}


def as_drawn(text: str, font: str) -> str:
    if (signs := FONTS.get(font)) is None:
        return text
    codes = (code - PRIVATE if PRIVATE <= code <= PRIVATE + 0xFF else code for code in map(ord, text))
    return "".join(signs.get(code, UNKNOWN) if code <= 0xFF else chr(code) for code in codes)
