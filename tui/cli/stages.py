"""grice train STAGE and grice train all: the stages that make a chat model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from chatbot.errors import GriceError
from training.plan import Plan
from training.stages.options import OPTIONS, TWO_LENGTHS, default_of, make_plan
from tui.cli.options import json_option, read_flag
from tui.cli.output import notice, progress_bar, write, write_json, write_table
from tui.render.wording import duration, file_size

if TYPE_CHECKING:
    from training.data.corpus import Corpus

ABOUT = {
    "pretrain": "Pretrain on plain text: a new tokenizer and a small model, or more for the one in --model.",
    "sft": "Fine-tune a chat model on dialogues, or BART, T5 or Marian on summaries or translations.",
    "reward": "Train a reward model on pairs of a chosen and a rejected reply.",
    "rlhf": "Train a chat model on its own replies to prompts, scored by a reward model, the maxims and checks.",
    "dpo": "Train a chat model straight on pairs of a chosen and a rejected reply.",
    "kto": "Train a chat model on single replies that were liked or disliked.",
}
FLAGS = {"model": ["-m", "--model"], "source": ["--from"], "target": ["--to"], "full": ["--full/--lora"]}
out_option = click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The run's folder."
)
resume_option = click.option("--resume", is_flag=True, help="Carry on with the run in --out.")
restart_option = click.option("--resume", is_flag=True, help="Start again in --out, if the run there did not finish.")
always_resumes = click.option("--resume", is_flag=True, hidden=True, expose_value=False)
dry_run_option = click.option("--dry-run", is_flag=True, help="Check the data, and show an example and the costs.")


def plan_option(name: str, stage: str = "") -> Callable[[Any], Any]:
    option, default = OPTIONS[name], stage and default_of(stage, name)
    return click.option(
        *FLAGS.get(name, ["--" + name.replace("_", "-")]),
        name,
        required=name == "data",
        is_flag=option.kind is bool,
        default=None,
        metavar={int: "N", float: "X"}.get(next(iter(get_args(option.kind)), option.kind)),
        callback=lambda context, parameter, value: read_flag(option.kind, parameter, value),
        help=option.about + (f" Default: {'--full' if default is True else default}." if default else ""),
    )


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def refuse_two_lengths(options: Mapping[str, Any]) -> None:
    if options["epochs"] and options["max_steps"]:
        raise click.UsageError(TWO_LENGTHS)


def stage_command(stage: str) -> click.Command:
    def command(out: Path, resume: bool, dry_run: bool, as_json: bool, **options: Any) -> None:
        from training.data.corpus import read_corpus
        from training.stages.run import run_stage

        try:
            plan = make_plan(stage, given(options))
        except GriceError as error:
            raise click.UsageError(str(error)) from error
        corpus = read_corpus(plan)
        if dry_run:
            _show_preview(plan, corpus, as_json)
            return
        with resumable(out, "Add --resume"), progress_bar() as report:
            metrics = run_stage(plan, corpus, out, resume, report, notice)
        if metrics:
            _show_metrics(metrics, out, as_json)

    own = [plan_option(name, stage) for name, option in OPTIONS.items() if stage in option.stages]
    for option in reversed([own[0], out_option, *own[1:], resume_option, dry_run_option, json_option]):
        option(command)
    return click.command(stage, help=ABOUT[stage])(command)


@click.command("all")
@click.option("--recipe", "--data", "recipe", required=True, help="A TOML file, or smoke, laptop, proof or gpu.")
@out_option
@click.option("--set", "changes", metavar="STAGE.OPTION=VALUE", multiple=True, help="Change the recipe. Repeatable.")
@plan_option("model")
@plan_option("max_steps")
@always_resumes
@dry_run_option
@json_option
def train_all(recipe: str, out: Path, changes: tuple[str, ...], dry_run: bool, as_json: bool, **options: Any) -> None:
    """Run a recipe's stages, each into a folder of OUT. Those that are done are skipped."""
    from training.data.corpus import read_corpus
    from training.recipe import read_recipe

    stages = [(plan, read_corpus(plan)) for plan in read_recipe(recipe, out, changes, given(options))]
    (preview_in_turn if dry_run else run_in_turn)(stages, out, as_json)


def preview_in_turn(stages: "Sequence[tuple[Plan, Corpus]]", out: Path, as_json: bool) -> None:
    from training.recipe import as_of_now

    for plan, corpus in stages:
        if known := as_of_now(plan, [one for one, _ in stages], out):
            _show_preview(known, corpus, as_json)
        else:
            notice(f"{plan.stage}: its {len(corpus.training):,} examples are sound. Its costs await {plan.model}.")


def run_in_turn(stages: "Sequence[tuple[Plan, Corpus]]", out: Path, as_json: bool) -> None:
    from training.recipe import run_stages

    with resumable(out, "Run the same command again"):
        for metrics in run_stages(stages, out, progress_bar, notice):
            _show_metrics(metrics, out / metrics["stage"], as_json)


@contextmanager
def resumable(out: Path, how: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if (out / "plan.json").exists():
            notice(f"Stopped. {how} to go on from the last checkpoint in {out}.")
        raise


def _show_metrics(metrics: Mapping[str, Any], out: Path, as_json: bool) -> None:
    if as_json:
        write_json(metrics)
    else:
        write(f"{metrics['stage']}: {metrics['steps']:,} steps in {duration(metrics['seconds'])}. Saved in {out}.")
        rows = []
        for name, one in metrics["held_out"].items():
            change = " to ".join(f"{end:+.3f}" for end in one["change_interval"] or [])
            rows.append((name, f"{one['before']:.3f}", f"{one['after']:.3f}", change, f"{one['n']:,}"))
            rows += [(f"· {baseline}", "", f"{value:.3f}", "", "") for baseline, value in one["baselines"].items()]
        write_table(("held out", "before", "after", "95% interval of the change", "n"), rows)
    if metrics["stopped"]:
        raise GriceError(metrics["stopped"])


def _show_preview(plan: Plan, corpus: "Corpus", as_json: bool) -> None:
    from training.stages.run import preview

    with progress_bar() as report:
        found = preview(plan, corpus, report)
    if as_json:
        write_json(found)
        return
    write(f"{plan.stage}: the first example, with the loss on what is ⟦inside these⟧.\n")
    write("".join(f"⟦{run['text']}⟧" if run["loss"] else run["text"] for run in found["example"]).rstrip() + "\n")
    write(f"Examples: {found['n_train']:,} to train on, and {found['n_held_out']:,} held out.")
    write(f"Too long: {found['too_long']:,}, at over {found['max_length']:,} tokens.")
    write(f"Time: roughly {duration(found['estimated_seconds'])} for {found['steps']:,} steps, before measuring.")
    write(f"Memory: roughly {file_size(found['estimated_memory_bytes'])} of {file_size(found['memory_bytes'])}.")
    for warning in found["warnings"]:
        notice(warning)
