"""grice feedback: the user's ratings, edits, picks and corrected labels, and training on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chatbot.errors import GriceError
from chatbot.settings import load_settings
from chatbot.store import Store
from tui.cli.options import json_option
from tui.cli.output import notice, write_json, write_table
from tui.cli.stages import (
    always_resumes,
    dry_run_option,
    given,
    out_option,
    plan_option,
    preview_in_turn,
    refuse_two_lengths,
    run_in_turn,
)
from tui.render.wording import one_line

if TYPE_CHECKING:
    from training.feedback import Feedback

NONE_YET = "Rate or edit a reply in the app, or pick between a reply and its repair."
EXCERPT = 60


def _read() -> "list[Feedback]":
    from training.feedback import read_feedback

    with Store(load_settings().database) as store:
        return read_feedback(store)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def feedback(context: click.Context, as_json: bool) -> None:
    """List, export or train on what you have said of Grice's replies."""
    if not context.invoked_subcommand:
        context.invoke(list_feedback, as_json=as_json)
    elif as_json:
        raise click.UsageError(f"Put --json after the command: grice feedback {context.invoked_subcommand} --json")


@feedback.command("list")
@json_option
def list_feedback(as_json: bool) -> None:
    """List ratings, edited replies, picks and corrected labels."""
    rows = []
    for one in (found := _read()):
        asked = one.prompt[-1].content
        if as_json:
            sides = {"better": one.better or None, "worse": one.worse or None, "label": one.label or None}
            write_json({"chat_id": one.chat_id, "kind": one.kind, "prompt": asked} | sides)
            continue
        kind = ("liked" if one.better else "disliked") if one.kind == "rating" else one.kind
        rows.append((one.chat_id, kind, _excerpt(asked), _excerpt(one.label or one.better or one.worse)))
    write_table(("chat", "kind", "turn", "reply or label"), rows)
    if not found:
        notice(f"There is no feedback yet. {NONE_YET}")


def _excerpt(text: str) -> str:
    return one_line(text[:EXCERPT]) + "…" * (len(text) > EXCERPT)


@feedback.command()
@click.argument("kind", type=click.Choice(["sft", "preferences", "ratings", "acts", "intents"], case_sensitive=False))
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def export(kind: str) -> None:
    """Print JSON Lines for grice train: sft, preferences (reward or dpo), ratings (kto), or labels (classifier)."""
    from training.feedback import export

    for row in (rows := export(_read(), kind)):
        write_json(row)
    if not rows:
        notice("There is no feedback of that kind yet.")


@feedback.command()
@out_option
@plan_option("model")
@plan_option("epochs")
@plan_option("max_steps")
@plan_option("learning_rate")
@plan_option("max_length")
@always_resumes
@dry_run_option
@json_option
def train(out: Path, dry_run: bool, as_json: bool, model: str | None, **options: Any) -> None:
    """Make an adapter for your chat model: SFT on approved replies, DPO on preferences, and KTO on lone ratings."""
    from training.feedback import plan_stages
    from training.runner.folder import OtherRunError

    refuse_two_lengths(options)
    settings = load_settings()
    stages = plan_stages(_read(), model or settings.adapter or settings.model, out, given(options))
    if not stages:
        raise GriceError(f"There is no rated, edited or picked reply to train on. {NONE_YET}")
    if dry_run:
        preview_in_turn(stages, out, as_json)
        return
    try:
        run_in_turn(stages, out, as_json)
    except OtherRunError as error:
        raise GriceError(
            f"{out} was trained on other feedback or options. Choose a new --out, or delete it."
        ) from error
    notice(f"Chat with it: grice --model {out}")
