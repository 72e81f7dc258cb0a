"""A trained parser's attachment scores on a treebank, given its words."""

from dataclasses import asdict

from chatbot.progress import counting
from training.evaluation.trial import Outcome, Trial
from training.parsing.network import RecursiveParser
from training.parsing.run import attachment_scores
from training.parsing.treebank import read_parses


def run(trial: Trial) -> Outcome:
    parser, right = RecursiveParser.load(trial.folder), trial.sample(read_parses(trial.data, trial.split or "test"))
    found = [parser.parse(one.words) for one in counting("Evaluating", right, trial.report)]
    return Outcome(list(map(asdict, found)), attachment_scores(found, right))
