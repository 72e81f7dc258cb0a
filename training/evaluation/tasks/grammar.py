"""Grammar: a sentence's form, and its first subject with its finite verb, against a treebank."""

import re

from pragmatics import Form
from pragmatics.annotate.form import sentence_form
from pragmatics.text.grammar.clauses import clauses
from pragmatics.text.grammar.tokens import tokenize
from training.evaluation.labelling import commonest
from training.evaluation.treebank import Tree
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy


def run(trial: Trial) -> Outcome:
    trees = [Tree.of(row) for row in trial.sample(trial.rows())]
    forms, written = [tree.form for tree in trees], [tree.text for tree in trees]
    typed = [re.sub(r"[\s.!?]+$", "", text.lower()) for text in written]
    figures = []
    for name, texts in (("form", written), ("form_unpunctuated", typed)):
        baselines = commonest(forms) | {"by its first word": list(map(_form_by_first_word, texts))}
        figures.append(Figure(name, Accuracy(), list(map(sentence_form, texts)), forms, baselines))
    pairs = {tree.text: pair for tree in trees if (pair := _reference_pair(tree))}
    baseline = {"the first verb after a noun": list(map(_adjacent_pair, pairs))}
    figures.append(Figure("subject_and_verb", Accuracy(), list(map(_pair, pairs)), list(pairs.values()), baseline))
    records = [
        {"text": text, "reference": form, "prediction": found}
        for text, form, found in zip(written, forms, figures[0].predictions, strict=True)
    ]
    return Outcome(records, figures)


def _form_by_first_word(text: str) -> Form:
    tokens = tokenize(text)
    first = tokens[tokens.skip(0, "opener", "interjection", "mark")]
    if text.endswith("?") or first.isa("wh", "be", "modal"):
        return Form.INTERROGATIVE
    if first.isa("base"):
        return Form.IMPERATIVE
    finite = any(token.isa("auxiliary", "nominative", "past") for token in tokens)
    return Form.DECLARATIVE if finite else Form.FRAGMENT


def _reference_pair(tree: Tree) -> str:
    """Where the tokens start that hold the first subject (of a name, its last word) and its finite verb."""
    subject = next((word for word in tree.words if word.relation in ("nsubj", "expl")), None)
    if not subject:
        return ""
    tokens = tokenize(tree.text)
    last = [subject, *tree.dependents(subject.place, "flat")][-1]
    starts = (
        next((token.start for token in tokens if token.end > word.start), -1)
        for word in (last, tree.finite(subject.head))
    )
    return " ".join(map(str, starts))


def _pair(text: str) -> str:
    tokens = tokenize(text)
    for clause in clauses(tokens):
        if not clause.imperative:
            near = tokens.between(clause.subject.start - 2 if clause.inverted else clause.subject.end, clause.verb + 1)
            verb = next((token for token in near if token.word == clause.finite), tokens[clause.verb])
            return f"{clause.subject.head.start} {verb.start}"
    return ""


def _adjacent_pair(text: str) -> str:
    tokens = tokenize(text)
    for place, subject in enumerate(tokens):
        verb = tokens[tokens.skip(place + 1, "adverb")]
        finite = verb.isa("auxiliary", "past", "third") or (verb.isa("base") and subject.isa("personal", "plural"))
        if finite and subject.isa("pronoun", "noun", "name", "unknown"):
            return f"{subject.start} {verb.start}"
    return ""
