"""grice train parser and grice words parse."""

from dataclasses import asdict
from pathlib import Path

import click

from chatbot.errors import GriceError
from tui.cli.options import json_option
from tui.cli.output import progress_bar, write, write_figures, write_json
from tui.cli.stages import out_option, restart_option
from tui.render.trees import draw_tree


@click.command()
@click.option("--data", required=True, help="A treebank: CoNLL-U, or rows of tokens, heads and deprels.")
@out_option
@click.option("--epochs", type=click.IntRange(1, 1000), default=8, show_default=True, help="Passes over the trees.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="For the first weights and the order.")
@restart_option
@json_option
def parser(data: str, out: Path, epochs: int, seed: int, resume: bool, as_json: bool) -> None:
    """Train a recursive neural network to parse. Try it with grice words parse."""
    from training.parsing.run import train_parser

    with progress_bar() as report:
        metrics = train_parser(data, out, epochs, seed, resume, report)
    if as_json:
        write_json(metrics)
        return
    write(f"Trained on {metrics['n_train']:,} trees, without {metrics['left_out']:,} that cross or have one word.")
    write(f"Saved in {out}. On held-out trees:")
    write_figures(metrics)


@click.command()
@click.argument("sentence")
@click.option("-m", "--model", required=True, type=click.Path(path_type=Path), help="A run of grice train parser.")
@json_option
def parse(sentence: str, model: Path, as_json: bool) -> None:
    """Draw the dependency tree of SENTENCE."""
    from nltk.tokenize import NLTKWordTokenizer

    from training.parsing.network import RecursiveParser
    from training.parsing.treebank import LONGEST

    tokens = NLTKWordTokenizer().tokenize(sentence.replace("’", "'"))
    if not 0 < len(words := ['"' if one in ("``", "''") else one for one in tokens]) <= LONGEST:
        raise GriceError(f"That has {len(words):,} words and marks. Give a sentence of up to {LONGEST}.")
    found = RecursiveParser.load(model.expanduser()).parse(words)
    labels = [f"{word} ({relation})" for word, relation in zip(words, found.relations, strict=True)]
    write_json(asdict(found)) if as_json else write("\n".join(draw_tree(labels, found.heads)))
