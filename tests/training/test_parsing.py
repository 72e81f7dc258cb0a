import gzip
import itertools

import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.support.command import failure, records, run
from training.parsing.network import RecursiveParser
from training.parsing.treebank import LEFT, RIGHT, SHIFT, Parse, oracle, read_parses
from tui.render.trees import draw_tree

TRANSITIONS = [(SHIFT, ""), (LEFT, "a"), (LEFT, "b"), (RIGHT, "a")]


@given(st.lists(st.sampled_from(["x", "y", "Zed", "?"]), min_size=1, max_size=12), st.integers(0, 999))
def test_any_parse_is_a_tree_that_training_scores_in_the_same_way(words, seed):
    torch.manual_seed(seed)
    parser = RecursiveParser(["x", "y"], TRANSITIONS).eval()
    scores = []
    parser.choice.register_forward_hook(lambda module, inputs, found: scores.append(found))
    steps = oracle(found := parser.parse(words))
    assert len(steps) == 2 * len(words) - 1
    assert [line.split()[-1] for line in draw_tree(words, found.heads)] == words
    taken = []
    for row in scores:  # the path that it took, which may differ from the oracle's
        shifted = sum(not one for one in taken)
        allowed = [0] * (shifted < len(words)) + [1, 2, 3] * (2 * shifted - len(taken) > 1)
        taken.append(max(allowed, key=lambda number, row=row: row[number]))
    parser.loss([(words, taken)])
    torch.testing.assert_close(scores[-1], torch.stack(scores[:-1]), atol=1e-4, rtol=0)


def test_crossing_arcs_and_cycles_have_no_transitions():
    assert [oracle(Parse("abc", heads, "rrr")) for heads in ([3, 0, 2], [2, 1, 0], [0, 0, 2])] == [None] * 3


def test_a_folder_gives_its_split_though_it_is_gzipped(tmp_path):
    for split, word in (("train", "Go"), ("test", "Stop")):
        line = f"1\t{word}\t_\t_\t_\t_\t0\troot\t_\t_\n"
        (tmp_path / f"en-ud-{split}.conllu.gz").write_bytes(gzip.compress(line.encode()))
    assert [list(one.words) for one in read_parses(str(tmp_path), "test")] == [["Stop"]]


def test_it_learns_from_conllu_and_draws_a_tree(tmp_path):
    animals, text = ["cat", "dog", "fox", "owl"], ""
    for one, verb, other in itertools.product(animals, ["saw", "met"], animals):
        words = [("the", 2, "det"), (one, 3, "nsubj:pass"), (verb, 0, "root"), ("a", 5, "det"), (other, 3, "obj")]
        lines = (f"{n}\t{word}\t_\t_\t_\t_\t{head}\t{kind}\t_\t_\r\n" for n, (word, head, kind) in enumerate(words, 1))
        text += "# a comment\r\n1-2\tboth\t_\r\n" + "".join(lines) + "\r\n"
    (data := tmp_path / "toy.conllu").write_text(text)
    (trained,) = records("train", "parser", "--data", data, "--out", tmp_path / "run", "--epochs", 40)
    (found,) = records("eval", "parse", "--data", data, "--model", tmp_path / "run")
    assert trained["metrics"] == found["metrics"] == {"uas": 100, "las": 100}
    assert found["baselines"]["uas"] == {"the next word is the head": 60}
    assert run("words", "parse", "the owl met a cat", "--model", tmp_path / "run").stdout.splitlines() == [
        "   ┌─ the (det)",
        "┌─ owl (nsubj)",
        "met (root)",
        "│  ┌─ a (det)",
        "└─ cat (obj)",
    ]
    assert "train parser" in failure("words", "parse", "Hello", "--model", tmp_path)
