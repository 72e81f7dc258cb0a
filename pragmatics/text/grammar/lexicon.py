"""What a word can be, and the forms of verbs and nouns."""

import gzip
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from pragmatics.text.data_files import table
from pragmatics.text.memo import memoized


class Verb(NamedTuple):
    base: str
    past: str
    participle: str
    gerund: str
    third: str


@dataclass
class Dictionary:
    verbs: dict[str, list[str]] = field(default_factory=dict)  # each form's spellings, joined by "/"
    lemmas: dict[str, str] = field(default_factory=dict)
    plurals: dict[str, str] = field(default_factory=dict)
    singulars: dict[str, str] = field(default_factory=dict)
    adjectives: set[str] = field(default_factory=set)
    adverbs: set[str] = field(default_factory=set)


@cache
def dictionary() -> Dictionary:
    # LemmInflect's table is read as a file: its own lookups take 0.4 s to load, and import spaCy if that is installed.
    packed = distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")
    lines = gzip.decompress(Path(str(packed)).read_bytes()).decode().splitlines()
    found = Dictionary()
    for line in lines + table(__file__, "words")["dictionary"]["entries"].split():
        word, category, *forms = line.split(",")
        if category == "verb" and len(forms) == 4:
            found.verbs[word] = [word, forms[0], forms[1] or forms[0], *forms[2:]]
            found.lemmas.update(dict.fromkeys("/".join(forms).split("/"), word))
        elif category == "noun" and forms:
            found.plurals[word] = forms[0]
            found.singulars.update((plural, word) for plural in forms[0].split("/") if plural != word)
        elif category == "adj":
            found.adjectives.update(filter(None, [word, *forms]))
        elif category == "adv":
            found.adverbs.add(word)
    return found


@cache
def _listed(section: str) -> dict[str, set[str]]:
    listed: dict[str, set[str]] = {}
    for tag, words in table(__file__, "words")[section].items():
        for word in words.split():
            listed.setdefault(word, set()).add(tag)
    return listed


@memoized(20_000)
def tags(word: str) -> frozenset[str]:
    """Every part of speech that a lower-case word can have, and the lists of words.toml that it is in."""
    extra = _listed("extra")
    found = set(extra.get(word, ()))
    if closed := _listed("closed").get(word):
        found |= closed | {"closed"}
        if closed & {"modal", "be", "have", "do"}:
            found.add("auxiliary")
        return frozenset(found | (_verb_tags(word) if closed & {"have", "do"} else set()))
    if not word[0].isalnum():
        return frozenset({"mark"})
    if word[0].isdigit():
        return frozenset({"number"})
    known = dictionary()
    parts = _verb_tags(word)
    if parts:
        found |= extra.get(lemma(word), set()) & {"reporting", "control", "weather", "verbal", "nominal"}
    if word in known.singulars:
        parts |= {"noun", "plural"}
        found |= extra.get(known.singulars[word], set()) & {"period", "relation"}
    if word in known.plurals or "plural" in found:
        parts.add("noun")
    if word in known.adjectives or (len(word) > 5 and word.endswith(("ible", "ous", "less"))):
        parts.add("adjective")
    if word in known.adverbs and word.endswith("ly") and not parts:
        parts.add("adverb")
    if not parts:
        parts = {"name"} if is_name(word) else {"unknown"}
    return frozenset(found | parts)


def is_name(word: str) -> bool:
    return word.capitalize() in dictionary().plurals


def _verb_tags(word: str) -> set[str]:
    known = dictionary()
    entries = (known.verbs.get(base, ()) for base in (word, known.lemmas.get(word, "")))
    return {
        tag
        for entry in entries
        for tag, spellings in zip(Verb._fields, entry, strict=False)
        if word in spellings.split("/")
    }


def lemma(word: str) -> str:
    """A word that is both, as "found" and "left" are, is read as the inflected form."""
    return dictionary().lemmas.get(word, word)


def conjugate(base: str) -> Verb:
    return Verb(*(spellings.split("/")[0] for spellings in dictionary().verbs[base]))
