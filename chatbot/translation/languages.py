"""Name languages, and tell which one a text is in."""

from functools import cache
from typing import Any

from chatbot.errors import GriceError
from pragmatics.text.data_files import table

TABLE = table(__file__, "routes")
ENGLISH = "en"
NAMES = {name.casefold(): code for code, names in TABLE["languages"].items() for name in (code, *names)}
SHORT = 60  # characters. In less, letters mislead, and whole words are the better guide.
SAMPLE = 4000


def language_name(code: str) -> str:
    return str(TABLE["languages"].get(code, [code])[0])


def find_language(name: str) -> str:
    """The code for "de", "DE", "de-AT", "German" or "Deutsch"."""
    if code := NAMES.get(name.strip().casefold().replace("_", "-").partition("-")[0]):
        return str(code)
    raise GriceError(f"Grice knows no language called {name}. Give a name or a code, such as German or de.")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def likeliest_languages(text: str) -> list[str]:
    """Codes, the likeliest first. Of a short text, only those that the table has."""
    from pragmatics.text.language import LETTERS, RIVALS, commonness, is_english

    ranked = [str(code) for code, _ in _identifier().rank(text[:SAMPLE])]
    if len(text) >= SHORT:
        return ranked
    ranked = [code for code in ranked if code in TABLE["languages"]]
    words, listed = LETTERS.findall(text), [ENGLISH, *(code for code in (*RIVALS, "bg", "ru", "uk") if code in ranked)]
    if ranked[0] not in listed and not text.isascii():
        return ranked
    fit = {code: sum(commonness(word, code) for word in words) - min(ranked.index(code), 5) / 5 for code in listed}
    fit[ENGLISH] += is_english(text)
    return list(dict.fromkeys([*sorted(fit, key=lambda code: -fit[code]), *ranked]))
