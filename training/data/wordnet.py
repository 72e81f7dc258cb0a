"""WordNet 3.0 through NLTK's reader: the copy that is on this machine, or else one that is downloaded."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from chatbot.errors import GriceError
from chatbot.settings import Settings

PARTS = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}
USUAL = ("/usr/share/wordnet", "/usr/share/wordnet-3.0/dict", "/usr/local/WordNet-3.0/dict")
LEXICOGRAPHER_FILES = 45
Sense = Any  # NLTK's Lemma: one word in one synset


class WordNet(WordNetCorpusReader):
    def open(self, file: str) -> Any:
        """Debian's copy does not name the lexicographers' files, and only their numbers are used."""
        if file == "lexnames":
            return io.StringIO("".join(f"{number} {number} 0\n" for number in range(LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """The mapping is for other languages, and would need another download."""

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each sense was tagged, by its key."""
        with self.open("cntlist.rev") as file:
            return {key: int(count) for key, _, count in map(str.split, file.read().splitlines())}

    def senses(self, lemma: str, part: str) -> list[Sense]:
        """The commonest first."""
        offsets = self._lemma_pos_offset_map.get(lemma, {}).get(part, ())
        synsets = (self.synset_from_pos_and_offset(part, offset) for offset in offsets)
        return [next(one for one in synset.lemmas() if one.name().lower() == lemma) for synset in synsets]

    def entries(self, word: str) -> list[tuple[str, str]]:
        """Each lemma and part of speech that a word may be a form of."""
        typed = "_".join(word.lower().replace("’", "'").split())
        first, joint, rest = typed.partition("_")
        found = [(lemma, part) for part in "nvar" for lemma in self._morphy(typed, part)]
        found += [(verb + joint + rest, "v") for verb in self._morphy(first, "v")]  # took place
        return [entry for entry in dict.fromkeys(found) if self.senses(*entry)]


def _copies() -> Iterator[Any]:
    for folder in filter(None, (os.environ.get("WNSEARCHDIR"), *USUAL)):
        if Path(folder, "data.noun").exists():
            nltk.data.path.append(folder)  # NLTK opens nothing outside these
            yield folder
    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        with suppress(LookupError):
            yield nltk.data.find(name)


def _opened() -> WordNet | None:
    with warnings.catch_warnings(action="ignore"):  # that other languages are missing
        return next((one for root in _copies() if (one := WordNet(root, None)).get_version() == "3.0"), None)


@cache
def find_wordnet(download: bool = True) -> WordNet:
    nltk.data.path.append(own := str(Settings().cache / "nltk"))
    if not (found := _opened()) and download:
        with suppress(ValueError, OSError):
            nltk.download("wordnet", own, quiet=True, raise_on_error=True, print_error_to=io.StringIO())
        found = _opened()
    if not found:
        raise GriceError(
            "WordNet 3.0 is not on this machine, and could not be downloaded. "
            "Install it (apt install wordnet-base), or set WNSEARCHDIR to its dict folder."
        )
    return found
