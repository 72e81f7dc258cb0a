"""Training data is read and checked with no model."""

import gzip
import itertools
import json
from collections import Counter

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pragmatics import Role, Utterance
from tests.support.command import failure, run
from training.data.batches import batches, steps_in_epoch
from training.data.corpus import read_corpus
from training.data.examples import Dialogue, Pair, Rewrite, opening_of
from training.recipe import RECIPES, read_recipe
from training.stages.options import make_plan

ASKED, PEAR = Utterance(Role.USER, "Name a fruit"), Utterance(Role.ASSISTANT, "Pear")
USER, CHOSEN = {"role": "user", "content": "Name a fruit"}, {"role": "assistant", "content": "Pear"}
REJECTED = {"role": "assistant", "content": "Leek"}


def read(stage, data, **options):
    return read_corpus(make_plan(stage, {"data": str(data), "maxim_weight": 1} | options))


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [USER, CHOSEN]},
        {"Messages": [{"Role": "User", "Content": [{"type": "text", "text": "Name a fruit"}]}, CHOSEN, USER]},
        {"conversations": [{"from": "human", "value": "Name a fruit"}, {"from": "gpt", "value": "Pear"}]},
        {"instruction": "Name a fruit", "input": "", "output": "Pear"},
        {"id": 7, "prompt": "Name a fruit ", "completion": "Pear\n"},
        {"messages": json.dumps([USER, CHOSEN])},
    ],
)
def test_the_shapes_of_a_dialogue(rows, row):
    assert read("sft", rows(row)).training == [Dialogue((ASKED, PEAR))]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Name a fruit", "chosen": "Pear", "rejected": "Leek"},
        {"prompt": [USER], "chosen": [CHOSEN], "rejected": [REJECTED]},
        {"chosen": [USER, CHOSEN], "rejected": [USER, REJECTED]},
        {"conversations": [{"from": "human", "value": "Name a fruit"}], "chosen": CHOSEN, "rejected": REJECTED},
        {
            side: f"\n\nHuman: Name a fruit\n\nAssistant: {it}"
            for side, it in (("chosen", "Pear"), ("rejected", "Leek"))
        },
    ],
)
def test_the_shapes_of_a_pair(rows, row):
    assert read("dpo", rows(row)).training == [Pair((ASKED,), "Pear", "Leek")]
    assert read("rlhf", rows(row)).training == [Dialogue((ASKED, PEAR))]


@pytest.mark.parametrize(
    ("row", "options", "languages"),
    [
        ({"document": "Birne", "summaries": ["Pear", "A pear"]}, {}, None),
        ({"translation": {"de": "Birne", "en": "Pear"}}, {"source": "German"}, ("de", "en")),
        ({"id": 1, "English": "Birne", "French": "Pear"}, {}, ("en", "fr")),
        ({"source": "Birne", "target": "Pear"}, {"source": "de", "target": "en"}, ("de", "en")),
    ],
)
def test_summaries_and_translations(rows, row, options, languages):
    assert read("sft", rows(row), **options).training == [Rewrite("Birne", "Pear", languages)]


def test_every_format_gives_the_same(tmp_path):
    row = {"instruction": "Translate", "input": "café", "output": "coffee"}
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    (tmp_path / "a.json").write_text(json.dumps([row], indent=2))
    (tmp_path / "a.csv").write_text("My data\r\n\r\nInstruction;Input;Output\r\nTranslate;café;coffee\r\n", "utf-16")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    wanted = Dialogue((Utterance(Role.USER, "Translate\n\ncafé"), Utterance(Role.ASSISTANT, "coffee")))
    assert [read("sft", file).training for file in tmp_path.glob("a.*")] == [[wanted]] * 4


def test_a_table_may_have_one_column(tmp_path):
    (tmp_path / "a.csv").write_text("Prompt\nName a fruit\n")
    assert read("rlhf", tmp_path / "a.csv").training == [Dialogue((ASKED,))]


def test_a_folder_of_texts_is_read_whole(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "a.txt").write_text("Déjà vu, all over again.", "cp1252")
    (tmp_path / "more" / "b.MD").write_text("Another text entirely.")
    corpus = read("pretrain", tmp_path)
    assert all(corpus.held_out)
    assert list(map(str.__add__, corpus.training, corpus.held_out)) == [
        "Déjà vu, all over again.",
        "Another text entirely.",
    ]


@pytest.mark.parametrize(
    ("stage", "bad", "why"),
    [
        ("sft", {"messages": [USER]}, "no reply"),
        ("sft", {"messages": [CHOSEN]}, "no message by the user"),
        ("sft", {"messages": [USER, {"role": "wizard", "content": "x"}]}, "wizard"),
        ("sft", {"messages": [USER, {"role": "assistant", "content": " "}]}, "empty"),
        ("sft", {"colour": "red"}, "no prompt, only colour"),
        ("dpo", {"prompt": "a", "chosen": "b", "rejected": "b"}, "the same"),
        ("reward", {"prompt": "a", "chosen": "b"}, "no rejected"),
    ],
)
def test_a_bad_row_is_named_before_any_model_is_looked_for(rows, tmp_path, stage, bad, why):
    data = rows({"prompt": "a", "response": "b", "chosen": "b", "rejected": "c"}, bad)
    line = failure("train", stage, "--data", data, "--out", tmp_path / "run", "--model", "./no/such/model")
    assert "rows.jsonl, line 2" in line
    assert why in line
    assert not (tmp_path / "run").exists()
    kept = read(stage, data, skip_bad=True)
    assert len(kept.training) == 1
    assert "Left out 1 of 2" in kept.warnings[0]


def test_always_choosing_the_longer_reply_is_warned_of(rows):
    pairs = [{"prompt": f"q{n}", "chosen": "a long reply", "rejected": "short"} for n in range(12)]
    assert "the longer in 100%" in read("reward", rows(*pairs)).warnings[0]
    mixed = [pair | {"chosen": "no"} for pair in pairs[:6]] + pairs[6:]
    assert read("reward", rows(*mixed)).warnings == []


def test_a_prompt_is_never_on_both_sides(rows):
    corpus = read("sft", rows(*({"prompt": f"q{n % 20}", "response": f"a{n}"} for n in range(60))))
    assert (len(corpus.training), len(corpus.held_out)) == (54, 6)
    assert not set(map(opening_of, corpus.training)) & set(map(opening_of, corpus.held_out))


@given(st.lists(st.integers(1, 500), min_size=1, max_size=300), st.integers(1, 9), st.integers(0, 9))
def test_an_epoch_has_every_example_in_full_batches(lengths, size, seed):
    epoch = list(itertools.islice(batches(lengths, size, seed), steps_in_epoch(len(lengths), size)))
    seen = Counter(itertools.chain(*epoch))
    assert {len(batch) for batch in epoch} == {size}
    assert seen.keys() == set(range(len(lengths)))
    assert max(seen.values()) - min(seen.values()) <= 1


@pytest.mark.parametrize("recipe", sorted(RECIPES.glob("*.toml")), ids=lambda file: file.stem)
def test_a_recipe_chains_its_stages(recipe, tmp_path):
    plans = {plan.stage: plan for plan in read_recipe(recipe.stem, tmp_path, ["rlhf.epochs=3", "sft.Seed=4"], {})}
    assert (plans["rlhf"].model, plans["rlhf"].reward_model) == (str(tmp_path / "sft"), str(tmp_path / "reward"))
    assert (plans["rlhf"].epochs, plans["rlhf"].max_steps, plans["sft"].seed) == (3, 0, 4)


def test_mistakes_in_recipes_and_flags(tmp_path):
    (tmp_path / "mine.toml").write_text('[sft]\ndata = "x.jsonl"\nepoch = 2\n')
    assert "Did you mean epochs?" in failure(
        "train", "all", "--recipe", tmp_path / "mine.toml", "--out", tmp_path / "o"
    )
    assert "laptop" in failure("train", "all", "--recipe", "labtop", "--out", tmp_path / "o")
    for wrong in (["rlhf"], ["sft", "--learning-rate", "nan"], ["sft", "--epochs", 1, "--max-steps", 1]):
        assert run("train", *wrong, "--data", "x", "--out", tmp_path / "o").exit_code == 2


def test_a_common_opening_does_not_take_the_data_with_it(rows):
    hello = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    data = rows(*({"messages": [*hello, USER | {"content": f"Name fruit {number}"}, CHOSEN]} for number in range(100)))
    corpus = read("sft", data)
    assert (len(corpus.training), len(corpus.held_out), corpus.warnings) == (90, 10, [])


def test_lines_that_cannot_be_read_can_be_skipped_too(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"prompt": "a", "response": "b"}\nnull\n{"prompt": "c", "resp')
    assert "2 of 3 rows" in read("sft", tmp_path / "rows.jsonl", skip_bad=True).warnings[0]
    assert "line 2" in failure("train", "sft", "--data", tmp_path / "rows.jsonl", "--out", tmp_path / "run")


def test_text_files_that_are_named_for_splits_are_splits(tmp_path):
    for name in ("train", "valid", "test"):
        (tmp_path / f"ptb.{name}.txt").write_text(name)
    corpus = read("pretrain", tmp_path)
    assert (corpus.training, corpus.held_out) == (["train"], ["valid"])


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"prompt": "Log it", "response": json.dumps([USER])}, ["Log it", json.dumps([USER])]),
        ({"context": "Ann is 9.", "question": "How old?", "answer": "9"}, ["How old?\n\nAnn is 9.", "9"]),
        ({"prompt": "\n\nHuman: hi\n\nAssistant:", "response": "Hello"}, ["hi", "Hello"]),
        ({"input": "2 + 2", "target": "4"}, ["2 + 2", "4"]),
    ],
)
def test_nothing_of_a_row_is_lost_or_misread(rows, row, said):
    assert [one.content for one in read("sft", rows(row)).training[0].messages] == said
