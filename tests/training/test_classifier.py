import json
import random

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from pragmatics.models.classifier import Classifier
from pragmatics.models.labels import Unit
from tests.support.command import failure, records
from training.classifier import fitting
from training.classifier.examples import Example, Label, read_examples
from training.classifier.fitting import Schedule
from training.classifier.run import Plan, train_classifier

WORDS = {"fruit": ["pear", "plum", "fig", "lime"], "tool": ["saw", "drill", "axe", "file"]}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny random BERT."""
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "yes", *WORDS["fruit"], *WORDS["tool"]]
    transformers.BertTokenizer({word: place for place, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return folder


def texts(count):
    chance = random.Random(0)
    return [(" ".join(chance.choices(WORDS[label], k=4)), label) for label in chance.choices(list(WORDS), k=count)]


@pytest.fixture
def table(tmp_path):
    file = tmp_path / "things.csv"
    file.write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in texts(200)))
    return file


def train(encoder, data, out, *options):
    return records("train", "classifier", "--model", encoder, "--data", data, "--out", out, *options)[0]


def test_it_learns_the_users_own_labels_and_the_run_reloads(encoder, table, tmp_path):
    metrics = train(encoder, table, tmp_path / "run")
    assert metrics == json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["accuracy"] == 1 > metrics["majority_accuracy"]
    adapter = load_file(tmp_path / "run" / "adapter_model.safetensors")
    assert all(tensor.abs().sum() > 0 for tensor in adapter.values())
    fruit, tool = Classifier(tmp_path / "run").label("label", ["fig fig pear lime", "axe saw saw drill"])
    assert min(fruit["fruit"], tool["tool"]) > 0.5
    (result,) = records("eval", "classifier", "--data", table, "--model", tmp_path / "run")
    assert result["n"] == 200
    assert result["metrics"]["accuracy"] > 0.97


@pytest.mark.slow
def test_context_is_learnt_and_its_ablation_shows_it(encoder, tmp_path):
    """The same "yes" has the label of the turn before it."""
    rows = [
        {"messages": [{"role": "A", "content": text}, {"role": "B", "content": "yes", "act": label}]}
        for text, label in texts(1500)
    ]
    (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, rows)))
    metrics = train(encoder, tmp_path / "talk.jsonl", tmp_path / "run", "--ablate", "--epochs", 1)
    assert metrics["accuracy"] > 0.95
    assert metrics["ablations"]["no-context"] < 0.7 < metrics["ablations"]["whole"]


def test_a_resumed_run_ends_with_the_same_weights(encoder, table, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "CHECKPOINT_S", 0)
    heads, *examples = read_examples(str(table), None, [], 0)
    plan = Plan(heads, str(encoder), schedule=Schedule(max_steps=20))
    steps = []

    def stop_halfway(progress):
        if progress.done == 10:
            raise KeyboardInterrupt

    train_classifier(plan, *examples, tmp_path / "whole", False, lambda progress: None)
    with pytest.raises(KeyboardInterrupt):
        train_classifier(plan, *examples, tmp_path / "halves", False, stop_halfway)
    train_classifier(plan, *examples, tmp_path / "halves", True, steps.append)
    assert steps[0].done == 10
    for name in ("adapter_model.safetensors", "heads.safetensors"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "halves" / name).read_bytes()


def test_a_run_is_never_overwritten(encoder, table, tmp_path):
    command = ("train", "classifier", "--model", encoder, "--data", table, "--out", tmp_path / "run")
    records(*command, "--max-steps", 2)
    assert "not empty" in failure(*command, "--max-steps", 2)
    assert "other data or options" in failure(*command, "--max-steps", 3, "--resume")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("text,kind\na,b\n", "--label: kind, text"),
        ("text,label\na,x\nb,X\n", "same label"),
        ("text,label\na,x\nb,\n", "line 3: it has no label"),
        ('{"text": "a", "label": "x"}\n{"text": ', "line 2: it is not valid JSON"),
        ('{"text": "a", "label": ["x", "y"]}', "not a single label"),
        ("", "no rows"),
    ],
)
def test_bad_data_is_named(encoder, tmp_path, content, complaint):
    (tmp_path / "data").write_text(content)
    options = ("--model", encoder, "--data", tmp_path / "data", "--out", tmp_path / "run")
    assert complaint in failure("train", "classifier", *options)
    assert not (tmp_path / "run").exists()


def test_a_spreadsheets_export_gives_the_same_examples(table, tmp_path):
    saved = "My things\r\n\r\nText;LABEL\r\n" + "".join(f"{text};{label}\r\n;\r\n" for text, label in texts(200))
    (tmp_path / "saved.csv").write_bytes(saved.encode("utf-16"))
    assert read_examples(str(tmp_path / "saved.csv"), None, [], 0) == read_examples(str(table), None, [], 0)


def test_copies_of_a_text_stay_on_one_side(table):
    _, training, validation = read_examples(str(table), None, [], 0)
    assert validation
    assert not {one.units[0] for one in training} & {one.units[0] for one in validation}


@given(st.lists(st.integers(1, 5), min_size=1, max_size=20), st.integers(1, 8))
def test_pieces_keep_every_label_on_its_own_units(sizes, size):
    units, labels = [], []
    for number, count in enumerate(sizes):
        labels.append(Label("act", str(number), len(units), len(units) + count))
        units += [Unit(str(number))] * count
    pieces = Example(units, labels).pieces(size)
    found = [(label.value, piece.units[label.start : label.stop]) for piece in pieces for label in piece.labels]
    assert found == [(str(number), [Unit(str(number))] * count) for number, count in enumerate(sizes)]
