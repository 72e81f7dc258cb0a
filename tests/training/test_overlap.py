import json

import pytest
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

from tests.support.command import failure, records
from tests.support.documents import ARTICLE
from training.metrics.overlap import ROUGES, rouge, rouge_s, rouge_w

OUTPUTS = ["The cat sat on the mat today.", "Dogs were running in the parks."]
REFERENCES = ["The cat sat on a mat today.", "A dog runs in the park."]


def write_rows(folder, rows):
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "rows.jsonl"


def test_the_order_of_sentences_matters_to_rouge_l_and_not_to_lsum():
    assert [rouge(kind, "Dogs bark. Cats nap.", "Cats nap. Dogs bark.") for kind in ROUGES[2:4]] == [50, 100]


@pytest.mark.parametrize("text", ["आज बारिश है", "今日は雨です"])
def test_any_script_matches_itself_and_no_other(text):
    assert [rouge(kind, text, text) for kind in ROUGES] == pytest.approx([100] * 6)
    assert rouge("rouge1", text, "कल धूप") == 0


@pytest.mark.parametrize("kind", ROUGES[:3])
def test_english_scores_as_in_rouge_score(kind):
    theirs = RougeScorer([kind], use_stemmer=True).score(REFERENCES[1], OUTPUTS[1])[kind].fmeasure
    assert rouge(kind, OUTPUTS[1], REFERENCES[1]) == pytest.approx(100 * theirs)


def test_the_worked_examples_of_lin_2004():
    assert [rouge_w(one, "ABCDEFG", 2) for one in ("ABCDHIK", "AHBKCID")] == pytest.approx([0.571, 0.286], abs=1e-3)
    others = ("police kill the gunman", "the gunman kill police", "the gunman police killed")
    scores = [rouge_s(one.split(), ["police", "killed", "the", "gunman"]) for one in others]
    assert scores == pytest.approx([0.5, 0.167, 0.333], abs=1e-3)


def test_a_users_own_lines_are_scored_with_no_model(tmp_path, monkeypatch):
    monkeypatch.setattr("chatbot.models.hub.download", None)
    (tmp_path / "out.txt").write_text("\r\n".join(OUTPUTS), "utf-16")
    (tmp_path / "ref.txt").write_text("\n".join(REFERENCES) + "\n\n")
    files = ("--outputs", tmp_path / "out.txt", "--data", tmp_path / "ref.txt")
    metrics = records("eval", "translate", *files)[0]["metrics"] | records("eval", "summarize", *files)[0]["metrics"]
    assert metrics["chrf"] == pytest.approx(sacrebleu.corpus_chrf(OUTPUTS, [REFERENCES]).score, abs=1e-3)
    assert metrics["bleu"] == pytest.approx(sacrebleu.corpus_bleu(OUTPUTS, [REFERENCES]).score, abs=1e-3)
    assert 50 < metrics["rouge1"] < 100
    (tmp_path / "ref.txt").write_text("Only one.")
    assert "2 lines" in failure("eval", "translate", *files)


def test_summaries_are_made_and_set_beside_baselines(tmp_path):
    data = write_rows(tmp_path, [{"document": ARTICLE, "summaries": [ARTICLE.splitlines()[0], "A bridge closes."]}])
    (result,) = records("eval", "summarize", "--data", data, "--words", 14, "--against", "lexrank")
    assert result["metrics"]["rouge1"] == 100 > result["metrics"]["rouge1_all"]
    assert set(result["baselines"]["rouge1"]) == {"Lead-3", "LexRank"}


def test_translations_are_made_and_raced_against_transformers(tmp_path):
    data = write_rows(tmp_path, [{"translation": {"en": "The house is red.", "de": "Das Haus ist rot."}}])
    options = ("--to", "de", "--model", "google-t5/t5-small", "--against", "transformers")
    (result,) = records("eval", "translate", "--data", data, *options)
    assert result["metrics"]["chrf"] == result["baselines"]["chrf"]["transformers"] == 100
    assert result["metrics"]["dropped"] == 0


def test_the_check_of_faithfulness_is_measured(tmp_path):
    rows = [("The bridge was built in 1931.", 1), ("The mayor closed the library last spring.", 0)]
    data = write_rows(tmp_path, [{"document": ARTICLE, "summary": text, "consistency": label} for text, label in rows])
    assert records("eval", "faithfulness", "--data", data)[0]["metrics"]["auroc"] == 1


@pytest.mark.parametrize(("task", "metric"), [("translate", "chrf"), ("summarize", "rouge1")])
def test_an_accent_matches_however_it_is_encoded(rows, task, metric):
    data = rows({"output": "Un cafe\u0301 noir", "reference": "Un caf\xe9 noir"})
    assert records("eval", task, "--data", data)[0]["metrics"][metric] == pytest.approx(100)
