"""grice words: ask questions of word vectors."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pragmatics.models.downloads import SENTENCE_ENCODER
from tui.cli.options import IMAGE, NEW_FILE, json_option
from tui.cli.output import notice, progress_bar, write, write_json, write_table
from tui.cli.parsing import parse
from tui.cli.senses import define, related

if TYPE_CHECKING:
    from training.vectors.table import WordVectors

PLOTTED_NEIGHBOURS, MOST_PLOTTED = 15, 200
vectors_option = click.option(
    "-m", "--model", required=True, help="A run of grice train vectors, or a file of vectors."
)
count_option = click.option("-n", "--count", type=click.IntRange(1), default=10, help="How many words. Default: 10.")
DICTIONARY = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def words() -> None:
    """Explore word senses, and word vectors: from grice train vectors, or in a word2vec or GloVe file."""


words.add_command(define)
words.add_command(parse)
words.add_command(related)


def _read(source: str) -> "WordVectors":
    from training.vectors.formats import read_vectors

    return read_vectors(source)


def _show(found: Sequence[tuple[str, float]], as_json: bool) -> None:
    for word, cosine in found if as_json else ():
        write_json({"word": word, "similarity": round(cosine, 4)})
    if not as_json:
        write_table(("word", "cosine"), [(word, f"{cosine:.3f}") for word, cosine in found])


@words.command()
@click.argument("word")
@vectors_option
@count_option
@json_option
def neighbours(word: str, model: str, count: int, as_json: bool) -> None:
    """The words nearest to WORD."""
    _show(_read(model).neighbours(word, count), as_json)


@words.command()
@click.argument("pair", metavar="WORD WORD", nargs=2)
@vectors_option
@json_option
def similarity(pair: tuple[str, str], model: str, as_json: bool) -> None:
    """The cosine of two words, from −1 to 1."""
    cosine = _read(model).similarity(*pair)
    write_json({"words": pair, "similarity": round(cosine, 4)}) if as_json else write(f"{cosine:.3f}")


@words.command()
@click.argument("question", metavar="A B C", nargs=3)
@vectors_option
@count_option
@json_option
def analogy(question: tuple[str, str, str], model: str, count: int, as_json: bool) -> None:
    """A is to B as C is to what? For example: man king woman."""
    _show(_read(model).analogies([question], count)[0], as_json)


@words.command()
@click.argument("chosen", metavar="WORD...", nargs=-1, required=True)
@vectors_option
@click.option("--image", type=IMAGE, help="Also save the plot, as PNG, SVG or PDF.")
@json_option
def plot(chosen: tuple[str, ...], model: str, image: Path | None, as_json: bool) -> None:
    """Plot words by PCA. A lone word is shown among its neighbours."""
    from training.vectors.projection import draw, project
    from tui.render.scatter import scatter

    if len(chosen) > MOST_PLOTTED:
        raise click.UsageError(f"A plot holds up to {MOST_PLOTTED} words.")
    table = _read(model)
    near = table.neighbours(chosen[0], PLOTTED_NEIGHBOURS) if len(chosen) == 1 else []
    projection = project(table, [*chosen, *dict(near)])
    if image:
        draw(projection, image)
    if as_json:
        write_json({"points": projection.points, "variance_kept": round(projection.kept, 4)})
        return
    width, height = shutil.get_terminal_size()
    write("\n".join(map(str.rstrip, scatter(projection.points, min(width, 100), max(8, min(height - 4, 24))))))
    notice(f"The plane shows {projection.kept:.0%} of how these words differ.")


@words.command()
@click.argument("word")
@click.argument("sentences", metavar="SENTENCE...", nargs=-1, required=True)
@click.option("-m", "--model", default=SENTENCE_ENCODER, show_default=True, help="The contextual encoder.")
@json_option
def senses(word: str, sentences: tuple[str, ...], model: str, as_json: bool) -> None:
    """Compare WORD across sentences, with an encoder that reads its context."""
    from chatbot.models.encoders import fetch_encoders
    from training.vectors.senses import compare_uses, find_uses

    if len(sentences) < 2:
        raise click.UsageError("Give at least two sentences, each in quotation marks.")
    spans = find_uses(word, sentences)
    with progress_bar() as report:
        fetch_encoders(report, [model])
    cosines = [[round(one, 4) for one in row] for row in compare_uses(model, sentences, spans).tolist()]
    if as_json:
        write_json({"word": word, "sentences": sentences, "similarities": cosines})
        return
    numbers = [str(number) for number in range(1, len(sentences) + 1)]
    rows = zip(numbers, sentences, cosines, strict=True)
    write_table(("", "sentence", *numbers), [(n, text, *(f"{one:.2f}" for one in row)) for n, text, row in rows])


@words.command("map")
@click.argument("source")
@click.argument("target")
@click.option("--dictionary", required=True, type=DICTIONARY, help="A word and its translation on each line.")
@click.option("--held-out", type=DICTIONARY, help="Pairs to measure on. By default, a fifth of the dictionary.")
@click.option("--translate", "asked", metavar="WORD", multiple=True, help="Show where this word lands. Repeatable.")
@click.option("--out", type=NEW_FILE, help="Save SOURCE's vectors, mapped, in word2vec's text format.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the words that are held out.")
@json_option
def map_words(
    source: str,
    target: str,
    dictionary: Path,
    held_out: Path | None,
    asked: tuple[str, ...],
    out: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Rotate the vectors SOURCE onto TARGET, those of another language, and measure the fit."""
    from training.vectors.formats import write_vectors
    from training.vectors.mapping import RANKS, map_vectors, read_dictionary

    entries, tests = read_dictionary(dictionary), read_dictionary(held_out) if held_out else []
    found = map_vectors(_read(source), _read(target), entries, tests, seed)
    translations = found.translate(asked)
    if out:
        write_vectors(found.mapped, out)
    if as_json:
        ours, theirs = (
            {f"precision_at_{rank}": round(side[rank], 4) for rank in RANKS}
            for side in (found.precision, found.unrotated)
        )
        counts = {"n": found.tested, "seeds": found.seeds, "coverage": round(found.coverage, 4)}
        write_json(ours | counts | {"unrotated": theirs, "translations": translations})
        return
    for rank in RANKS:
        write(f"Precision at {rank}: {found.precision[rank]:.1%} (unrotated: {found.unrotated[rank]:.1%})")
    write(
        f"On {found.tested:,} held-out words, from {found.seeds:,} pairs. Both know {found.coverage:.0%} of the pairs."
    )
    for word, best in translations.items():
        write(f"{word}: {', '.join(best)}")


@words.command()
@click.argument("file", type=NEW_FILE)
@vectors_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["word2vec", "glove"], case_sensitive=False),
    default="word2vec",
    help="By default word2vec's: binary if FILE ends in .bin, and otherwise text.",
)
def export(file: Path, model: str, form: str) -> None:
    """Write the vectors to a new FILE."""
    from training.vectors.formats import is_binary, write_vectors

    if is_binary(file) and form == "glove":
        raise click.UsageError("GloVe's format is text. Give a name that does not end in .bin.")
    write_vectors(_read(model), file, form)
