"""grice translate: a document in another language."""

import sys
from pathlib import Path

import click

from chatbot.settings import load_settings
from training.baselines.catalog import ATTENDING, architecture_of
from tui.cli.inputs import read_input
from tui.cli.options import IMAGE, NewFile, complete_model, json_option, run_option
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
@click.option(
    "--speak", metavar="[FILE]", is_flag=False, flag_value="", help="Say the result aloud, or into this new WAV file."
)
@json_option
def translate(
    file: str,
    target: str,
    source: str | None,
    model: str | None,
    adapter: str | None,
    attention: Path | None,
    speak: str | None,
    as_json: bool,
) -> None:
    """Translate a text, Markdown, HTML, PDF or Word file, a recording, or standard input.

    The translation goes to standard output. The model's name and any doubts go to standard error.
    """
    from chatbot.files.documents import readable
    from chatbot.translation.languages import find_language

    if attention and architecture_of(adapter or model) not in ATTENDING:
        raise click.UsageError("--attention needs a --model from grice train sft --arch attention.")
    target, source = find_language(target), source and find_language(source)
    if speak and file == "-" and Path(speak).is_file() and sys.stdin.isatty():  # as in: --speak talk.wav --to de
        file, speak = speak, ""
    sound = speak and NewFile(".wav").convert(speak, None, None)
    if speak is not None:
        from chatbot.speech import speaking

        with progress_bar() as report:
            speaking.fetch_voice(target, report)
    text = readable(read_input(file)).text
    from chatbot.translation import translator
    from training.baselines.engines import RunEngines

    with progress_bar() as report, RunEngines(load_settings(), report) as engines:
        translation = translator.translate(engines, text, target, source, adapter or model)
        if attention:
            engines.plot_attention(attention)
    if as_json:
        write_json(translation.record())
    else:
        write(translation.text.removesuffix("\n"))
        for line in translation.account():
            notice(line)
    if speak is not None:
        with progress_bar() as report:
            if sound:
                speaking.write_speech(translation.text, target, sound, report)
            else:
                speaking.say(translation.text, target, report)
