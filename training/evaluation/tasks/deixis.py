"""Deixis: which uses of "it", "there" and "that" point at nothing, against a treebank."""

from pragmatics.annotate.deixis.expletives import is_expletive
from pragmatics.text.grammar.tokens import tokenize
from training.evaluation.treebank import Tree
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import F1

WORDS = ("it", "there", "that")


def run(trial: Trial) -> Outcome:
    """A word inside a quotation is not read, and is left out."""
    records, uses = [], {word: list[tuple[bool, bool, bool, str]]() for word in WORDS}
    for tree in map(Tree.of, trial.sample(trial.rows())):
        tokens, words = tokenize(tree.text), {word.start: word for word in tree.words}
        for place, token in enumerate(tokens):
            if token.word in WORDS and (word := words.get(token.start)):
                reference = word.xpos != "DT" if token.word == "that" else word.relation == "expl"
                prediction = is_expletive(tokens, place)
                beside_be = tokens[place - 1].isa("be") or tokens[place + 1].isa("be")
                uses[token.word].append((prediction, reference, beside_be, tree.text))
                records.append(
                    {"text": tree.text, "start": token.start, "reference": reference, "prediction": prediction}
                )
    figures = []
    for name, found in uses.items():
        predictions, references, beside, groups = zip(*found, strict=True) if found else ((), (), (), ())
        baselines = {"always": [True] * len(found), "beside a form of be": list(beside)}
        figures.append(Figure(name, F1(), predictions, references, baselines, groups))
    return Outcome(records, figures)
