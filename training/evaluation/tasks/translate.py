"""Translations against references: chrF and BLEU, with post-editing and without."""

from collections.abc import Sequence

from chatbot import GriceError, load_settings
from chatbot.backends.engines import Engines
from chatbot.backends.seq2seq import Search
from chatbot.translation.interpreter import BEAMS, NOT_TRANSLATED, prefix_of
from chatbot.translation.languages import ENGLISH, find_language
from chatbot.translation.translator import Translation, translate
from training.baselines.engines import RunEngines
from training.data.examples import sides_of
from training.data.rows import Row
from training.evaluation.outputs import OUTPUT, has_output, rows_of, texts_of
from training.evaluation.peers import Race
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean
from training.metrics.overlap import meteor_figures, translation_figures

RACED = 8  # sentences at a time


def _figures(outputs: Sequence[str], references: Sequence[str], baselines: dict[str, list[str]]) -> list[Figure]:
    meteor = meteor_figures(outputs, [[one] for one in references], baselines)
    return translation_figures(outputs, references, baselines) + meteor


def run(trial: Trial) -> Outcome:
    rows = rows_of(trial)
    if all(map(has_output, rows)):
        outputs = [row.text(*OUTPUT) for row in rows]
        references = [texts_of(row, trial.label or "reference", "references", "target")[0] for row in rows]
        examples = [{"id": row.find("id"), "translation": output} for row, output in zip(rows, outputs, strict=True)]
        return Outcome(examples, _figures(outputs, references, {}))
    if not trial.target:
        raise GriceError("The rows have no outputs, so Grice is to translate them. Say into what with --to.")
    source, target = find_language(trial.source or ENGLISH), find_language(trial.target)
    texts, references = ([_side(row, *side) for row in rows] for side in ((source, "source"), (target, "reference")))
    with RunEngines(load_settings(), trial.report) as engines:
        whole = translate(engines, "\n\n".join(texts), target, source, trial.model)
        outputs = whole.text.split("\n\n")
        unedited = list(outputs)
        for one in whole.lines:
            unedited[one.line // 2] = unedited[one.line // 2].replace(one.translation, one.first)
        bare, figures = _bare(engines, whole, texts, "transformers" in trial.against)
    doubtful, dropped = zip(*((bool(one.doubts), NOT_TRANSLATED in one.doubts) for one in whole.lines), strict=True)
    figures += [Figure("doubtful", Mean(), doubtful, doubtful), Figure("dropped", Mean(), dropped, dropped)]
    examples = [
        {"source": text, "translation": output, "unedited": first, "reference": reference}
        for text, output, first, reference in zip(texts, outputs, unedited, references, strict=True)
    ]
    return Outcome(examples, _figures(outputs, references, {"no post-editing": unedited} | bare) + figures, whole.model)


def _side(row: Row, code: str, name: str) -> str:
    return " ".join(texts_of(sides_of(row), code, name)[0].split())


def _bare(
    engines: Engines, whole: Translation, texts: Sequence[str], racing: bool
) -> tuple[dict[str, list[str]], list[Figure]]:
    """Each row given to the model as it stands."""
    if len(whole.legs) != 1 or whole.legs[0].by_chat:
        return {}, []
    model, search = engines.seq2seq(whole.legs[0].model), Search(BEAMS)
    prompts = [prefix_of(model, whole.legs[0]) + text for text in texts]
    if not racing:
        return {
            "the bare model": [best for (best,) in model.generate(prompts, search, "Comparing", engines.report)]
        }, []
    race = Race(model)
    heats = [race.run(prompts[start : start + RACED], search) for start in range(0, len(prompts), RACED)]
    ours, theirs = ([text for heat in heats for text in heat[side]] for side in (0, 1))
    return {"the bare model": ours, "transformers": theirs}, [race.figure()]
