"""grice translate: a document in another language."""

from pathlib import Path

import click

from chatbot.settings import load_settings
from training.baselines.catalog import ATTENDING, architecture_of
from tui.cli.inputs import read_input
from tui.cli.options import IMAGE, complete_model, json_option, run_option
from tui.cli.output import notice, progress_bar, write, write_json


@click.command()
@click.argument("file", default="-", type=click.Path(allow_dash=True))
@click.option("-t", "--to", "target", metavar="LANG", required=True, help="A name or a code, such as German or de.")
@click.option("--from", "source", metavar="LANG", help="By default it is detected.")
@click.option(
    "-m", "--model", shell_complete=complete_model, help="A Marian, T5 or chat model, instead of the usual one."
)
@run_option
@click.option("--attention", type=IMAGE, help="Plot where a classic network looks, in the first sentence.")
@json_option
def translate(
    file: str,
    target: str,
    source: str | None,
    model: str | None,
    adapter: str | None,
    attention: Path | None,
    as_json: bool,
) -> None:
    """Translate a text, Markdown, HTML, PDF or Word file, or standard input.

    The translation goes to standard output. The model's name and any doubts go to standard error.
    """
    from chatbot.files.documents import readable
    from chatbot.translation.languages import find_language

    if attention and architecture_of(adapter or model) not in ATTENDING:
        raise click.UsageError("--attention needs a --model from grice train sft --arch attention.")
    target, source = find_language(target), source and find_language(source)
    text = readable(read_input(file)).text
    from chatbot.translation import translator
    from training.baselines.engines import RunEngines

    with progress_bar() as report, RunEngines(load_settings(), report) as engines:
        translation = translator.translate(engines, text, target, source, adapter or model)
        if attention:
            engines.plot_attention(attention)
    if as_json:
        write_json(translation.record())
        return
    write(translation.text.removesuffix("\n"))
    for line in translation.account():
        notice(line)
