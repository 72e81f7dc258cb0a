"""Word vectors: the four methods, the file formats, and grice words."""

import gzip
import itertools
import random
import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from scipy.stats import ortho_group

from chatbot.progress import unreported
from tests.support.command import failure, records, run
from training.data.words import pieces_of, text_of, words_of
from training.vectors import cooccurrence as counting
from training.vectors.formats import read_vectors, write_vectors
from training.vectors.plan import METHODS
from training.vectors.sentences import Sentences
from training.vectors.svd import ppmi
from training.vectors.table import WordVectors
from tui.render.scatter import scatter

TOPICS = [
    ["cat", "dog", "fox", "owl", "purrs", "barks", "hunts", "sleeps"],
    ["tea", "soup", "rice", "jam", "boils", "cools", "spills", "steams"],
    ["car", "bus", "van", "tram", "stops", "turns", "skids", "honks"],
]
ROYALS = "man 1 0 0\nwoman 1 1 0\nking 1 0 2\nqueen 1 1 2\ncafé -1 0.5 0\n"


@pytest.fixture
def corpus(tmp_path):
    chance = random.Random(0)
    mixed = (chance.choices(chance.choice(TOPICS), k=6) + chance.choices(chance.choice(TOPICS)) for _ in range(1500))
    lines = (" ".join(words).capitalize() + "." for words in mixed)
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    return tmp_path / "corpus.txt"


@pytest.fixture
def royals(tmp_path):
    (tmp_path / "royals.txt").write_text(ROYALS, "utf-8")
    return tmp_path / "royals.txt"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_puts_like_words_together_and_follows_its_seed(tmp_path, corpus, method):
    for out in ("one", "two"):
        records("train", "vectors", "--data", corpus, "--method", method, "--dimensions", 4, "--out", tmp_path / out)
    for topic in TOPICS:
        near = records("words", "neighbours", topic[0].upper(), "--model", tmp_path / "one", "-n", 5)
        assert {one["word"] for one in near} < set(topic[1:])
    assert (tmp_path / "one" / "vectors.txt").read_bytes() == (tmp_path / "two" / "vectors.txt").read_bytes()
    assert "not empty" in failure("train", "vectors", "--data", corpus, "--out", tmp_path / "one")


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "no text"), ("... !!!", "0 words"), ("one two three", "--min-count"), ("yes\nno\n" * 9, "no context")],
)
def test_a_corpus_with_nothing_to_learn_is_refused(tmp_path, text, reason):
    (tmp_path / "text.txt").write_text(text)
    assert reason in failure("train", "vectors", "--data", tmp_path / "text.txt", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=9), max_size=5), st.integers(1, 4), st.integers(1, 7))
def test_pairs_are_counted_within_lines_however_the_text_is_divided(lines, window, at_once):
    lines = [["a", "b"], *lines]
    sentences = Sentences.of(["\n".join(map(" ".join, lines))], 1, unreported)
    wanted = np.zeros((len(sentences.words),) * 2)
    for line in lines:
        for (i, one), (j, other) in itertools.permutations(enumerate(line), 2):
            wanted[sentences.words.index(one), sentences.words.index(other)] += (abs(i - j) <= window) / abs(i - j)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "AT_ONCE", at_once)
        assert counting.cooccurrence(sentences, window).toarray() == pytest.approx(wanted, rel=1e-5)
    assert list(sentences) == list(filter(None, lines))


def test_memory_follows_the_pairs_and_not_the_vocabulary_squared():
    sentences = Sentences.of([" ".join(f"w{number}" for number in range(50_000))], 1, unreported)
    tracemalloc.start()
    try:
        assert ppmi(counting.cooccurrence(sentences, 2)).nnz == 4 * 50_000 - 6
        assert tracemalloc.get_traced_memory()[1] < 30e6  # a dense table would take 10 GB
    finally:
        tracemalloc.stop()


def test_words_are_found_in_any_script():
    assert words_of("Don’t re-read 3.5, आज बारिश! 東京") == ["don't", "re-read", "3.5", "आज", "बारिश", "東", "京"]


@given(st.text("aé3 .,'\"„“$/@(-<s>"))
def test_a_text_can_be_put_together_from_its_pieces(text):
    assert text_of(pieces_of(text)) == " ".join(text.split())


def test_a_corpus_may_have_any_name_or_be_one_side_of_a_translation(tmp_path, rows):
    (tmp_path / "text8.gz").write_bytes(gzip.compress(b"one two " * 9))
    pairs = rows(*[{"translation": {"en": "one two", "de": "eins zwei"}}] * 9)
    for word, *data in (("one", tmp_path / "text8.gz"), ("eins", pairs, "--field", "de")):
        records("train", "vectors", "--method", "svd", "--out", tmp_path / word, "--data", *data)
        assert read_vectors(tmp_path / word).words[0] == word


def test_text_is_read_as_text_though_it_is_called_binary(tmp_path, royals):
    (tmp_path / "v.bin").write_text("5 3\n" + ROYALS, "utf-8")
    assert read_vectors(tmp_path / "v.bin").words == read_vectors(royals).words


def test_the_classic_sets_are_read_as_they_were_published(tmp_path, royals):
    for text, measure in (
        (": family\nman king woman queen\n", "accuracy"),
        ("# A\nking\tqueen\t9\nman café 1", "spearman"),
    ):
        (tmp_path / "set.txt").write_text(text, "utf-8")
        assert records("eval", "vectors", "--data", tmp_path / "set.txt", "--model", royals)[0]["metrics"][measure] == 1


@pytest.mark.parametrize(
    ("name", "form", "options"),
    [("v.txt", "word2vec", {}), ("v.bin.gz", "word2vec", {"binary": True}), ("v.txt", "glove", {"no_header": True})],
)
def test_formats_are_those_that_gensim_reads_and_writes(tmp_path, royals, name, form, options):
    assert run("words", "export", tmp_path / name, "--model", royals, "--format", form).exit_code == 0
    theirs = KeyedVectors.load_word2vec_format(str(tmp_path / name), **options)
    again = tmp_path / f"again-{name}"
    theirs.save_word2vec_format(str(again), binary="binary" in options, write_header=form != "glove")
    assert read_vectors(again).words == read_vectors(royals).words
    assert (read_vectors(again).vectors == read_vectors(royals).vectors).all()
    assert "exists already" in failure("words", "export", tmp_path / name, "--model", royals)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, royals, encoding):
    (tmp_path / "saved.txt").write_text("5 3\n" + ROYALS.replace(" ", "\t") + "\n", encoding, newline="\r\n")
    assert read_vectors(tmp_path / "saved.txt").words == read_vectors(royals).words


@pytest.mark.parametrize(
    ("text", "reason"),
    [("a 1 2\n\nb 1\n", "line 3"), ("a 1 nan\n", "line 1"), ("3 2\na 1 2\n", "cut off"), ("", "empty")],
)
def test_a_bad_file_is_named(tmp_path, text, reason):
    (tmp_path / "bad.txt").write_text(text)
    assert reason in failure("words", "neighbours", "a", "--model", tmp_path / "bad.txt")


def test_questions(royals):
    assert [one["word"] for one in records("words", "analogy", "man", "king", "Woman", "-m", royals)] == [
        "queen",
        "café",
    ]
    assert records("words", "similarity", "man", "woman", "-m", royals)[0]["similarity"] == pytest.approx(0.7071)
    assert "not in the vocabulary" in (line := failure("words", "neighbours", "quen", "-m", royals))
    assert "Did you mean queen?" in line


def test_a_plot_in_the_terminal_and_as_an_image(tmp_path, royals):
    shown = run("words", "plot", "king", "-m", royals, "--image", tmp_path / "plot.png").stdout
    assert all(f"•{word}" in shown for word in ("man", "woman", "king", "queen", "café"))
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "two different words" in failure("words", "plot", "king", "KING", "-m", royals)


@given(st.dictionaries(st.text("ab東", min_size=1, max_size=6), st.tuples(*[st.floats(-9, 9)] * 2), min_size=1))
def test_no_label_of_a_plot_hides_another(points):
    lines = scatter(points, 30, 3)
    assert sorted(word for line in lines[:-1] for word in line[1:].split()) == sorted(f"•{one}" for one in points)
    assert {cell_len(line) for line in lines} == {30}


def test_an_encoder_tells_a_words_senses_apart():
    uses = ("We fished from the river bank.", "Reeds grow on the banks of the stream.", "The bank refused my loan.")
    (found,) = records("words", "senses", "bank", *uses)
    assert found["similarities"][0][1] > found["similarities"][0][2]
    assert "does not have the word" in failure("words", "senses", "bank", uses[0], "An embankment.")


def test_a_mapping_finds_the_rotation_and_is_measured_on_other_words(tmp_path):
    vectors = np.random.default_rng(0).standard_normal((100, 8))
    for name, rows in (("en", vectors), ("de", vectors @ ortho_group.rvs(8, random_state=0))):
        write_vectors(WordVectors([f"{name}{number}" for number in range(100)], rows), tmp_path / name)
    pairs = "".join(f"en{number};DE{number}\n" for number in range(50))
    (tmp_path / "pairs.csv").write_text("My own word list\n\nEnglish;German\n" + pairs, "utf-16")
    given = ("--dictionary", tmp_path / "pairs.csv")
    (found,) = records("words", "map", tmp_path / "en", tmp_path / "de", *given, "--translate", "en77")
    assert (found["precision_at_1"], found["precision_at_5"], found["seeds"], found["n"]) == (1, 1, 40, 10)
    assert found["unrotated"]["precision_at_1"] < 0.3
    assert found["translations"]["en77"][0] == "de77"
    assert "Only 0 pairs" in failure("words", "map", tmp_path / "de", tmp_path / "en", *given)


def test_the_harness_states_its_coverage(royals, rows):
    rated = [("king", "queen", 9), ("Man", "king", 5), ("man", "café", 1), ("man", "unicorn", 3)]
    data = rows(*({"word1": one, "word2": other, "score": score} for one, other, score in rated))
    (found,) = records("eval", "vectors", "--data", data, "--model", royals)
    assert (found["metrics"], found["counts"]["spearman"]) == ({"spearman": 1, "coverage": 0.75}, 3)
    data = rows(*(dict(zip("abcd", ["man", "king", "woman", last], strict=True)) for last in ("Queen", "café", "elf")))
    (found,) = records("eval", "compare", royals, "--data", data)
    assert found["runs"][0]["metrics"] == {"accuracy": 0.5, "coverage": 0.6667}
