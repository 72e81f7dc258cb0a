"""Run several stages in turn, as a TOML recipe lists them."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.text import read_text
from chatbot.progress import Reporter
from chatbot.settings import read_options, table_of
from training.data.corpus import Corpus
from training.plan import Plan
from training.runner.folder import METRICS_FILE, check_folder, read_metrics, working_in, write_metrics
from training.stages.options import OPTIONS, STAGES, make_plan
from training.stages.run import Warn, check_fit, run_stage

RECIPES = Path(__file__).with_name("recipes")
# The stages whose output a stage starts from, unless it names a model. The first that the recipe has is taken.
FOLLOWS = {"pretrain": (), "sft": ("pretrain",)} | dict.fromkeys(("reward", "rlhf", "dpo", "kto"), ("sft", "pretrain"))


def read_recipe(name: str, out: Path, changes: Sequence[str], everywhere: Mapping[str, Any]) -> list[Plan]:
    """`changes` are STAGE.OPTION=VALUE. A model in `everywhere` is for the first stage alone."""
    file = Path(name).expanduser() if Path(name).expanduser().is_file() else RECIPES / f"{name.lower()}.toml"
    if not file.is_file():
        shipped = ", ".join(sorted(one.stem for one in RECIPES.glob("*.toml")))
        raise GriceError(f"There is no recipe {name}. Give a TOML file, or one of {shipped}.")
    try:
        with file.open("rb") as stream:
            whole = table_of(tomllib.loads(read_text(stream, name)), name)
    except tomllib.TOMLDecodeError as error:
        raise GriceError(f"{name} is not valid TOML: {error}. Correct it.") from error
    tables = {stage: _beside(file, table_of(table, f"[{stage}] in {name}")) for stage, table in whole.items()}
    for change in changes:
        key, _, value = change.partition("=")
        stage, _, option = key.partition(".")
        _put(tables.setdefault(stage.lower(), {}), table_of({option: value}, change))
    if not tables or tables.keys() - set(STAGES):
        raise GriceError(f"A recipe's tables are among [{'], ['.join(STAGES)}]. Correct {name}.")
    plans: list[Plan] = []
    for stage in filter(tables.__contains__, STAGES):
        _put(tables[stage], {key: value for key, value in everywhere.items() if key != "model" or not plans})
        kinds = {key: option.kind for key, option in OPTIONS.items() if stage in option.stages}
        given = read_options(tables[stage], kinds, f"[{stage}] in {name}")
        if "data" not in given:
            raise GriceError(f'[{stage}] in {name} has no data. Add a line such as: data = "train.jsonl"')
        earlier = {"model": next((one for one in FOLLOWS[stage] if one in tables), None)}
        earlier["reward_model"] = "reward" if stage == "rlhf" and "reward" in tables else None
        plans.append(make_plan(stage, {key: str(out / one) for key, one in earlier.items() if one} | given))
    return plans


def _beside(file: Path, table: dict[str, Any]) -> dict[str, Any]:
    """A path in a recipe is read from the recipe's own folder."""
    paths = {
        key: file.parent / str(table[key])
        for key in ("data", "held_out", "model", "reward_model", "vectors")
        if key in table
    }
    if isinstance(rewards := table.get("rewards"), str):
        each = (one.strip() for one in rewards.split(","))
        beside = (str(file.parent / one) if (file.parent / one.rpartition(":")[0]).is_file() else one for one in each)
        table = table | {"rewards": ",".join(beside)}
    return table | {key: str(path) for key, path in paths.items() if path.exists()}


def _put(table: dict[str, Any], changes: Mapping[str, Any]) -> None:
    """A new length replaces the old, in whichever unit."""
    for name in ("epochs", "max_steps") if changes.keys() & {"epochs", "max_steps"} else ():
        table.pop(name, None)
    table.update(changes)


def as_of_now(plan: Plan, plans: Sequence[Plan], out: Path) -> Plan | None:
    """A plan with the same costs, that starts from a model which exists. None if that is to be pretrained first."""
    awaited = {str(out / one.stage): one for one in plans if not read_metrics(out / one.stage)}
    model = plan.model
    for _ in plans:
        if model in awaited and not (model := awaited[model].model):
            return None
    if plan.reward_model in awaited:
        plan = replace(plan, reward_model="")
    return replace(plan, model=model)


def run_stages(
    stages: Sequence[tuple[Plan, Corpus]], out: Path, watch: Callable[[], AbstractContextManager[Reporter]], warn: Warn
) -> Iterator[dict[str, Any]]:
    """Each stage's metrics, as it ends. One that is done is skipped, and one that was stopped is taken up."""
    check_folder(out, {"stage": "all"}, resume=True)
    for plan, corpus in stages[1:]:  # or one that cannot fit would be refused only after those before it
        if not read_metrics(out / plan.stage) and (known := as_of_now(plan, [one for one, _ in stages], out)):
            with watch() as report:
                check_fit(known, corpus, report)
    first = int(os.environ.get("RANK") or 0) == 0
    with working_in(out, {"stage": "all"}) if first else nullcontext():
        results = {}
        for plan, corpus in stages:
            earlier = read_metrics(out / plan.stage)
            with watch() as report:
                metrics = run_stage(plan, corpus, out / plan.stage, True, report, warn)
            if first and metrics != earlier:  # what followed from this stage no longer stands
                (out / METRICS_FILE).unlink(missing_ok=True)
            if metrics:
                results[plan.stage] = metrics
                yield metrics
            if first and results[plan.stage]["stopped"]:
                return
            _wait_for_the_first()
        if first:
            final = next((stage for stage in ("rlhf", "kto", "dpo", "sft", "pretrain") if stage in results), "reward")
            write_metrics(out, {"stage": "all", "final": final, "stages": results})


def _wait_for_the_first() -> None:
    """It measures a stage alone, and the next stage reads what it then writes."""
    if int(os.environ.get("WORLD_SIZE") or 1) > 1:
        from training.runner.loop import processes

        processes().wait_for_everyone()
