"""The classic networks, trained for real on toy tasks that tell them apart."""

import itertools
import json
import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

from chatbot.backends.seq2seq import Search
from tests.support.command import failure, records, run
from training.baselines.beam import beam_search
from training.baselines.catalog import ARCHITECTURES, ATTENDING, CLASSIFIERS, Shape
from training.baselines.coverage import CoveringPointer
from training.baselines.layers import padded
from training.baselines.rewriting import source_of
from training.baselines.selecting import oracle
from training.baselines.vocabulary import END, SPECIAL, START
from training.evaluation.bare import repeated_trigrams

THINGS = ["cat", "dog", "fox", "owl", "hen", "pig", "cow", "elk"]
GERMAN = dict(zip(THINGS, ["Katze", "Hund", "Fuchs", "Eule", "Huhn", "Schwein", "Kuh", "Elch"], strict=True))
SMALL = ("--width", 32, "--batch", 16, "--learning-rate", 0.02, "--held-out-size", 10)
sources = st.lists(st.lists(st.integers(4, 9), max_size=6).map(lambda row: [*row, END]), min_size=2, max_size=3)


def network(arch):
    torch.manual_seed(0)
    built = ARCHITECTURES[arch].build(Shape(arch, 8, 8, 4, 8, written=6, labels="ab")).eval()
    for weights in built.parameters():
        weights.data.normal_()
    return built


@pytest.fixture
def order(rows):
    """The label is which of two words comes first."""
    both = [
        {"text": f"{one} {other} {how}", "label": how} for one in THINGS for other in THINGS for how in ("up", "down")
    ]
    return rows(*({**row, "text": row["text"] + (" down" if row["label"] == "up" else " up")} for row in both))


@pytest.mark.parametrize(
    "arch", [pytest.param(one, marks=[pytest.mark.slow] * (one in ("cnn", "lstm", "cnn-lstm"))) for one in CLASSIFIERS]
)
def test_all_but_the_bag_of_words_can_learn_order(tmp_path, order, arch):
    out = tmp_path / "run"
    (trained,) = records("train", "classifier", "--data", order, "--arch", arch, "--out", out, "--max-steps", 50)
    (found,) = records("eval", "classifier", "--data", order, "--model", out)
    if arch == "ffnn":
        assert found["metrics"]["accuracy"] == pytest.approx(0.5)
    else:
        assert min(trained["accuracy"], found["metrics"]["accuracy"], found["metrics"]["f1"]) > 0.9


@pytest.mark.parametrize("arch", ["softmax", "ffnn"])
def test_word_vectors_carry_over_to_other_words(tmp_path, rows, arch):
    """Each word occurs once with a label, so only its vector can say what it is."""
    words = {f"w{number}": number % 2 for number in range(60)}
    (tmp_path / "v.txt").write_text("".join(f"{word} {kind} {1 - kind}\n" for word, kind in words.items()))
    data = rows(*({"text": word, "label": kind} for word, kind in words.items()))
    options = ("--arch", arch, "--vectors", tmp_path / "v.txt", "--max-steps", 80, "--out", tmp_path / "run")
    assert records("train", "classifier", "--data", data, *options)[0]["accuracy"] == 1


def test_a_classic_run_resumes_exactly(tmp_path, order):
    for out, steps in (("whole", 8), ("halves", 4), ("halves", 8)):
        options = ("--out", tmp_path / out, "--max-steps", steps, "--resume")
        records("train", "classifier", "--data", order, "--arch", "lstm", *options)
    whole, halves = (load_file(tmp_path / out / "model.safetensors") for out in ("whole", "halves"))
    assert all(torch.equal(whole[name], halves[name]) for name in whole)


@pytest.mark.slow
def test_runs_are_compared_as_recorded_or_on_other_data(tmp_path, order):
    runs = [tmp_path / arch for arch in ("softmax", "ffnn")]
    for out in runs:
        records("train", "classifier", "--data", order, "--arch", out.name, "--out", out, "--max-steps", 30)
    for options, n in (((), 13), (("--data", order), 128)):
        (found,) = records("eval", "compare", *runs, *options)
        linear, bag = found["runs"]
        assert (linear["model"], bag["model"], found["n"]) == ("softmax", "ffnn", n)
        assert linear["metrics"]["accuracy"] > bag["metrics"]["accuracy"]
        assert linear["parameters"] < bag["parameters"]
        assert bag["examples_per_s"] > 0
    result = run("eval", "compare", *runs, "--image", tmp_path / "plot.svg")
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == ["softmax", "ffnn", "· the commonest label"]
    assert "•ffnn" in result.stderr
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert "learnt from" in run("eval", "compare", *runs, "--data", order).stderr
    assert "not a finished run" in failure("eval", "compare", runs[0], tmp_path)
    assert "cannot chat" in failure("ask", "hello", "--model", runs[0])
    assert "is a classifier" in failure("translate", "--to", "de", "--model", runs[0], stdin="The cat sat down.")


def test_data_that_a_network_cannot_learn_from_is_refused(tmp_path, rows):
    out = ("--out", tmp_path / "run")
    same = rows(*({"text": word, "label": "animal"} for word in THINGS))
    assert "at least two" in failure("train", "classifier", "--data", same, "--arch", "cnn", *out)
    assert "no rows" in failure("train", "classifier", "--data", rows(), "--arch", "cnn", *out)
    chat = rows({"prompt": "Hi", "response": "Hello"})
    assert "only from summaries or translations" in failure("train", "sft", "--data", chat, "--arch", "rnn", *out)
    pair = rows({"en": "cat", "de": "Katze"})
    assert "cannot translate" in failure("train", "sft", "--data", pair, "--arch", "summarunner", *out)
    assert run("train", "sft", "--data", pair, "--arch", "rnn", "--model", "other", *out).exit_code == 2
    assert not (tmp_path / "run").exists()


def test_the_perceptron_moves_only_on_a_mistake():
    perceptron, source = network("perceptron"), torch.tensor([[4, 5]])
    guess = int(perceptron.scores(source).argmax())
    perceptron.loss(source, torch.tensor([[guess]])).backward()
    assert not perceptron.weights.grad.any()
    perceptron.loss(source, torch.tensor([[1 - guess]])).backward()
    assert perceptron.weights.grad[4, [guess, 1 - guess]].tolist() == pytest.approx([0.5**0.5, -(0.5**0.5)])


@pytest.mark.parametrize("arch", ARCHITECTURES)
@settings(max_examples=15)
@given(sources)
def test_a_result_does_not_depend_on_the_rest_of_its_batch(arch, rows):
    built = network(arch)

    def first(batch):
        if arch in CLASSIFIERS:
            return built.scores(padded(batch).clamp(max=7))[0]
        if arch == "summarunner":
            return built.scores(padded([row * len(row) for row in batch]))[0][0, : len(batch[0])]
        return built.read(built.start(padded(batch)), torch.tensor([[START, 4]] * len(batch)))[0, :, :6]

    assert torch.allclose(first(rows), first(rows[:1]), atol=1e-4)


@pytest.mark.parametrize("arch", ["rnn", *ATTENDING])
def test_a_wide_beam_finds_the_likeliest_output_of_all(arch):
    built, source = network(arch), torch.tensor([4, 5, END])

    @torch.no_grad()
    def score(words):
        chances = built.read(built.start(source[None]), torch.tensor([[START, *words[:-1]]]))[0]
        assert chances.exp().sum(-1) == pytest.approx(1, abs=1e-4)
        return float(chances[range(len(words)), words].mean())

    endings = [[*words, END][:4] for size in range(1, 5) for words in itertools.product([4, 5], repeat=size)]
    (best,) = beam_search(built, source, Search(num_beams=99, max_length=4))
    assert best.score == pytest.approx(max(map(score, endings)), abs=1e-4)
    assert best.score == pytest.approx(score([*best.words, END][:4]), abs=1e-4)


def test_coverage_charges_for_looking_twice():
    built = network("coverage")
    state = built.start(torch.tensor([[END]]))
    built.read(state, torch.tensor([[START, 4, 4]]))
    assert built.penalty(state).tolist() == [[0, 1, 1]]
    assert repeated_trigrams("Ann will come. Ann will come!") == (1, 4)


def test_a_sentences_score_weighs_all_its_words_alike():
    built, source = network("hierarchical"), torch.tensor([[4, 5, END, 5, 4, 4, END]])
    state, query = built.start(source), torch.ones(1, 1, built.query.out_features)
    ratios = (built.look(state, query) / CoveringPointer.look(built, state, query))[0].tolist()
    assert ratios == pytest.approx([ratios[0]] * 3 + [ratios[3]] * 4)
    assert ratios[0] != pytest.approx(ratios[3])
    assert source_of("Ann came. Bo left.", "hierarchical").count(SPECIAL[END]) == 2


@pytest.mark.slow
def test_a_translator_is_trained_and_used(tmp_path, rows):
    pairs = itertools.product(THINGS, repeat=2)
    data = rows(*({"en": f"The {a} and the {b}.", "de": f"{GERMAN[a]} und {GERMAN[b]}."} for a, b in pairs))
    out = tmp_path / "run"
    records("train", "sft", "--data", data, "--arch", "attention", "--out", out, "--max-steps", 250, "--decay", *SMALL)
    translate = ("translate", "--from", "en", "--model", out, "--to")
    (found,) = records(*translate, "de", "--attention", tmp_path / "a.png", stdin="The owl and the dog.")
    assert (found["translation"], found["notes"]) == ("Eule und Hund.", [])
    assert (tmp_path / "a.png").read_bytes()[:4] == (out / "attention.png").read_bytes()[:4] == b"\x89PNG"
    assert "and so lost: yak." in records(*translate, "de", stdin="The owl and the yak.")[0]["notes"][0]
    assert "does not translate English into French" in failure(*translate, "fr", stdin="The owl and the dog.")
    assert records("eval", "compare", out, "--data", data)[0]["runs"][0]["metrics"]["bleu"] > 80


@pytest.mark.slow
def test_only_a_pointer_copies_a_name_that_it_has_never_seen(tmp_path, rows):
    def told(name, thing="owl"):
        return {"document": f"It was late when {name} saw the {thing} again.", "summary": f"{name} saw it."}

    data = rows(*(told(f"Name{number}", THINGS[number % 8]) for number in range(200)))
    runs = [tmp_path / arch for arch in ("attention", "pointer")]
    for out in runs:
        options = ("--arch", out.name, "--out", out, "--max-steps", 40, "--vocabulary", 300, *SMALL)
        records("train", "sft", "--data", data, *options)
    (found,) = records("eval", "compare", *runs, "--data", rows(told("Zebedee"), told("Ysolde"), name="new.jsonl"))
    assert [one["metrics"]["copied"] for one in found["runs"]] == [0, 1]
    (summary,) = records("summarize", "--model", runs[1], stdin=told("Zebedee")["document"])
    assert summary["summary"] == "Zebedee saw it."


def test_the_selector_learns_which_sentence_matters(tmp_path, rows):
    chance = random.Random(0)

    def told():
        news = f"The {chance.choice(THINGS)} won a prize."
        lines = [news, *(f"The {thing} slept all day." for thing in chance.sample(THINGS, 3))]
        return {"document": " ".join(chance.sample(lines, 4)), "summary": news}

    options = ("--arch", "summarunner", "--out", tmp_path / "run", "--max-steps", 50, "--max-length", 40, *SMALL)
    records("train", "sft", "--data", rows(*(told() for _ in range(100))), *options)
    text = " ".join(f"The {thing} slept all day." for thing in THINGS) + " The owl won a prize."
    (found,) = records("summarize", "--model", tmp_path / "run", stdin=text)
    assert (found["summary"], found["method"]) == ("The owl won a prize.", "extractive")
    assert oracle(["Rain fell.", "Ann won.", "Ann won.", "Bob lost."], "Ann won and Bob lost.") == [0, 1, 0, 1]
    config = json.loads((tmp_path / "run" / "config.json").read_text())
    (tmp_path / "run" / "config.json").write_text(json.dumps(config | {"format": 99}))
    assert "newer Grice" in failure("summarize", "--model", tmp_path / "run", stdin=text)
