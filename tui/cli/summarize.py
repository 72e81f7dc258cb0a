"""grice summarize: a summary of one document or several."""

from typing import Any

import click

from chatbot.settings import load_settings
from chatbot.summarization.methods import Method
from pragmatics.dialogue import encodable
from training.baselines.catalog import SELECTOR, architecture_of
from tui.cli.inputs import read_input
from tui.cli.options import complete_model, json_option, method_option, run_option, words_option
from tui.cli.output import notice, progress_bar, write, write_json

FILE = click.Path(allow_dash=True)


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
@method_option
@words_option
@click.option("-q", "--query", default="", help="Summarize only what bears on this.")
@click.option("--since", metavar="OLD", multiple=True, type=FILE, help="Leave out what this file says. Repeatable.")
@click.option("-m", "--model", shell_complete=complete_model, help="A BART, T5 or chat model, to write the summary.")
@run_option
@json_option
def summarize(
    files: tuple[str, ...], since: tuple[str, ...], adapter: str | None, as_json: bool, **options: Any
) -> None:
    """Summarize text, Markdown, HTML, PDF, Word or spreadsheet files, recordings, or standard input.

    The summary goes to standard output. How it was made, its sources and any doubts go to standard error.
    """
    options["model"], options["query"] = adapter or options["model"], encodable(options["query"])
    own = Method.EXTRACTIVE if architecture_of(options["model"]) == SELECTOR else Method.ABSTRACTIVE
    if options["model"] and options["method"] not in (Method.AUTO, own):
        raise click.UsageError(f"That --model is for the {own} method. Leave out either it or --method.")
    documents, old = [read_input(file) for file in dict.fromkeys(files or ["-"])], list(map(read_input, since))
    from chatbot.summarization import summarizer
    from chatbot.summarization.account import account, summary_record
    from training.baselines.engines import RunEngines

    with progress_bar() as report, RunEngines(load_settings(), report) as engines:
        summary = summarizer.summarize(engines, documents, summarizer.Wanted(since=old, **options))
    if as_json:
        write_json(summary_record(summary))
        return
    if summary.text:
        write(summary.text)
    for line in account(summary):
        notice(line)
