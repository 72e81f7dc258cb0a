"""With the real WordNet, if this machine has it."""

import pytest
from nltk.translate.meteor_score import single_meteor_score

from chatbot import GriceError
from tests.support.command import failure, records, run
from training.data import wordnet
from training.metrics.overlap import meteor
from training.vectors.disambiguation import use_in


@pytest.fixture(scope="module")
def found():
    try:
        return wordnet.find_wordnet(download=False)
    except GriceError:
        pytest.skip("WordNet is not installed")


def test_without_it_the_message_says_what_to_install(monkeypatch, rows):
    monkeypatch.setattr(wordnet, "_copies", tuple)
    monkeypatch.setattr(wordnet.nltk, "download", lambda *given, **options: False)
    uncached = wordnet.find_wordnet.__wrapped__
    for module in ("data.wordnet", "metrics.overlap"):
        monkeypatch.setattr(f"training.{module}.find_wordnet", uncached)
    assert "wordnet-base" in failure("words", "related", "car")
    (scored,) = records("eval", "translate", "--data", rows({"output": "The car is red.", "reference": "It is red."}))
    assert set(scored["metrics"]) == {"chrf", "bleu"}


@pytest.mark.usefixtures("found")
def test_a_words_relations_stand_beside_its_neighbours(tmp_path):
    (tmp_path / "v.txt").write_text("cars 1 0\nbus 1 0.1\nsea 0 1\n")
    (shown,) = records("words", "related", "Cars", "--model", tmp_path / "v.txt")
    first = shown["senses"][0]
    assert (first["key"], first["hypernyms"]) == ("car%1:06:00::", ["motor vehicle"])
    assert ("automobile" in first["synonyms"], "bumper" in first["parts"]) == (True, True)
    assert shown["neighbours"][0]["word"] == "bus"
    assert "opposite: cold" in run("words", "related", "hot").stdout
    assert "does not have" in failure("words", "related", "zzyzxq")


@pytest.mark.parametrize(
    ("sentence", "word", "meant", "entry"),
    [
        ("The geese ran off.", "goose", "geese", ("goose", "n")),
        ("It Took place at noon.", "take place", "Took place", ("take_place", "v")),
        ("Banking aside, the bank’s door was shut.", "BANK", "Banking", ("bank", "v")),
        ("Banks aside, a bank is a bank.", "bank", "bank", ("bank", "n")),
    ],
)
def test_a_word_is_found_in_any_form(found, sentence, word, meant, entry):
    use = use_in(sentence, word, found)
    assert (sentence[slice(*use.span)], entry in use.entries) == (meant, True)


@pytest.mark.usefixtures("found")
def test_the_sense_follows_the_context(rows):
    keys = {"We fished from the bank of the river .": "bank%1:17:01::", "The bank refused my loan .": "bank%1:14:00::"}
    best, *others = records("words", "define", "The bank refused my loan.", "--word", "bank")
    assert (best["key"], len(others)) == ("bank%1:14:00::", 17)
    assert "financial institution" in best["gloss"]
    data = [
        {
            "tokens": text.split(),
            "targets": [{"index": text.split().index("bank"), "lemma": "bank", "pos": "NOUN", "keys": [key]}],
        }
        for text, key in keys.items()
    ]
    (scored,) = records("eval", "senses", "--data", rows(*data))
    assert (scored["metrics"]["f1"], scored["baselines"]["f1"]["the first sense"]) == (100, 50)
    assert "does not have the word" in failure("words", "define", "No such thing.", "--word", "bank")


def test_meteor_is_nltks_and_knows_synonyms(found, rows):
    output, reference = "the big dog quickly jumped", "the large dog jumps quickly over it"
    assert meteor(output, [reference]) == 100 * single_meteor_score(reference.split(), output.split(), wordnet=found)
    assert meteor("the auto is red", ["the car is red"]) > meteor("the pear is red", ["the car is red"])
    for task in ("translate", "summarize"):
        (scored,) = records("eval", task, "--data", rows({"output": output, "reference": reference}))
        assert scored["metrics"]["meteor"] == pytest.approx(meteor(output, [reference]), abs=1e-3)
