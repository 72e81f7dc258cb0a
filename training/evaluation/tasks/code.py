"""Python functions that a model writes, judged by running them and their tests, with the user's own rights."""

import re
import subprocess
import sys
import tempfile
from functools import partial

from training.evaluation.answering import answer_each, question_in
from training.evaluation.trial import Outcome, Trial

CODE_TOKENS = 384
TEST_TIMEOUT_S = 10


def run(trial: Trial) -> Outcome:
    rows = trial.sample(trial.rows())
    return answer_each(trial, [question_in(row, partial(passes, tests=row.text("tests")), CODE_TOKENS) for row in rows])


def passes(reply: str, tests: str) -> bool:
    """Runs the reply's first block of code, and then the tests, in an empty folder. That is no sandbox."""
    block = re.search(r"(?s)```\w*\n(.*?)(?:```|\Z)", reply)
    program = f"{block[1] if block else reply}\n\n{tests}\nprint('\\0passed')"
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                [sys.executable, "-I", "-"],
                input=program.encode(),
                cwd=folder,
                capture_output=True,
                timeout=TEST_TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            return False
    return b"\0passed" in done.stdout
