"""grice eval: measure a model on a data set."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from training.evaluation.tasks import TASKS
from tui.cli.options import IMAGE, NEW_FILE, json_option, method_option, words_option
from tui.cli.output import progress_bar, write_figures, write_json
from tui.render.wording import to_json


@click.command("eval")
@click.argument("task", type=click.Choice([*TASKS, "compare"], case_sensitive=False), metavar="TASK")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--data", help="A file, a folder of splits, a set on the Hub, or the name of a built-in set.")
@click.option("--split", type=click.Choice(["train", "validation", "test", "all"]), help="By default, the test split.")
@click.option("-m", "--model", help="A training run, instead of the shipped weights; for a task that writes, a model.")
@click.option("--label", metavar="FIELD", help="The field with the right answer, if it has an unusual name.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use N rows, drawn at random.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For --limit and the intervals.")
@click.option("--examples", type=NEW_FILE, help="Write each example's result to this new file.")
@click.option(
    "--outputs", type=click.Path(dir_okay=False, path_type=Path), help="Score these lines against those of --data."
)
@method_option
@words_option
@click.option("--from", "source", metavar="LANG", help="For translate. By default, English.")
@click.option("--to", "target", metavar="LANG", help="For translate.")
@click.option(
    "--against", multiple=True, type=click.Choice(["lexrank", "transformers", "plain"]), help="Add a slow baseline."
)
@click.option("--image", type=IMAGE, help="For compare: save the plot, as PNG, SVG or PDF.")
@json_option
def evaluate(
    task: str, runs: tuple[str, ...], examples: Path | None, image: Path | None, as_json: bool, **options: Any
) -> None:
    """Measure a model beside its baselines, with 95% intervals."""
    if task == "compare":
        from tui.cli.compare import compare

        if not runs or examples or options["model"] or options["outputs"] or options["against"]:
            raise click.UsageError("Give the runs, and perhaps data: grice eval compare RUN... [--data D]")
        compare(list(dict.fromkeys(runs)), options, image, as_json)
        return
    if runs or image:
        raise click.UsageError("Runs and --image are for the task compare. Give one model with --model.")
    if task == "cooperation":
        options["data"] = options["data"] or task
    if not options["data"]:
        raise click.UsageError("Missing option '--data'.")
    if options["outputs"] and task not in ("summarize", "translate"):
        raise click.UsageError("--outputs is for the tasks summarize and translate.")
    if "lexrank" in options["against"] and not find_spec("sumy"):
        raise GriceError("LexRank needs sumy. Install it with: pip install sumy")
    from training.evaluation.harness import run_task
    from training.evaluation.trial import Trial

    with progress_bar() as report:
        summary, outcome = run_task(task, Trial(**options, report=report))
    if examples:
        with replacing(examples) as scratch:
            scratch.write_text("".join(to_json(record) + "\n" for record in outcome.examples), "utf-8")
    write_json(summary) if as_json else write_figures(summary)


evaluate.help = f"{evaluate.help}\n\nTASK is one of: {', '.join(TASKS)}; or compare, with several RUNs."
