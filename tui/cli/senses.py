"""grice words related and grice words define: a word's senses in WordNet."""

from typing import Any

import click

from chatbot.errors import GriceError
from tui.cli.options import json_option
from tui.cli.output import progress_bar, write, write_json, write_table

LINKS = {
    "hypernyms": ("a kind of", ("hypernyms", "instance_hypernyms")),
    "parts": ("has", ("part_meronyms", "member_meronyms", "substance_meronyms")),
    "wholes": ("part of", ("part_holonyms", "member_holonyms", "substance_holonyms")),
}
NEIGHBOURS = 10


def _record(sense: Any) -> dict[str, Any]:
    from training.data.wordnet import PARTS

    synset = sense.synset()
    synonyms = [name.replace("_", " ") for name in synset.lemma_names() if name != sense.name()]
    about = {"key": sense.key(), "lemma": sense.name().replace("_", " "), "pos": PARTS[synset.pos()]}
    return about | {"gloss": synset.definition(), "synonyms": synonyms}


@click.command()
@click.argument("word")
@click.option("-m", "--model", help="Word vectors, whose nearest words are then shown too.")
@json_option
def related(word: str, model: str | None, as_json: bool) -> None:
    """WORD's senses in WordNet, each with its synonyms, hypernyms and parts."""
    from training.data.wordnet import find_wordnet
    from training.vectors.formats import read_vectors

    table, wordnet, senses = read_vectors(model) if model else None, find_wordnet(), []
    for sense in (sense for entry in wordnet.entries(word) for sense in wordnet.senses(*entry)):
        senses.append(record := _record(sense))
        record["antonyms"] = [one.name().replace("_", " ") for one in sense.antonyms()]
        for name, (_, kinds) in LINKS.items():
            linked = (one for kind in kinds for one in getattr(sense.synset(), kind)())
            record[name] = sorted({one.lemma_names()[0].replace("_", " ") for one in linked})
    try:
        near = table.neighbours(word, NEIGHBOURS) if table else []
    except GriceError:
        if not senses:
            raise
        near = []
    if not senses and not near:
        raise GriceError(f"WordNet does not have “{word}”. It holds English nouns, verbs, adjectives and adverbs.")
    if as_json:
        neighbours = [{"word": other, "similarity": round(cosine, 4)} for other, cosine in near]
        write_json({"word": word, "senses": senses, "neighbours": neighbours})
        return
    labels = {"synonyms": "also", "antonyms": "opposite"} | {name: label for name, (label, _) in LINKS.items()}
    for number, record in enumerate(senses, 1):
        write(f"{number}. {record['lemma']} ({record['pos']}): {record['gloss']}")
        for name in filter(record.get, labels):
            write(f"   {labels[name]}: {', '.join(record[name])}")
    if table:
        write(f"Nearest vectors: {', '.join(other for other, _ in near) or 'none, since they lack the word'}")


@click.command()
@click.argument("sentence")
@click.option("-w", "--word", required=True, help="A word or phrase of the sentence, in any of its forms.")
@json_option
def define(sentence: str, word: str, as_json: bool) -> None:
    """The senses that a word may have in SENTENCE, the likeliest first."""
    from training.data.wordnet import find_wordnet
    from training.vectors.disambiguation import Disambiguator, use_in

    use = use_in(sentence, word, wordnet := find_wordnet())
    with progress_bar() as report:
        (ranked,) = Disambiguator.load().rank([use], wordnet, report)
    records: list[dict[str, Any]] = [_record(sense) | {"probability": round(chance, 4)} for sense, chance in ranked]
    for record in records if as_json else ():
        write_json(record)
    if not as_json:
        rows = [(f"{one['probability']:.0%}", one["pos"], one["gloss"], one["key"]) for one in records]
        write_table(("chance", "as", "sense", "key"), rows)
