"""Run `grice`, in this process for speed or in its own where that matters."""

import json
import subprocess

from click.testing import CliRunner

from training.benchmark.terminal import GRICE
from tui.cli import grice


def run(*arguments, stdin=None):
    return CliRunner().invoke(grice, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def records(*arguments, stdin=None):
    result = run(*arguments, "--json", stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def failure(*arguments, stdin=None):
    """The one line with which the command fails."""
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 1, result.output
    (line,) = result.stderr.splitlines()
    assert "Unexpected" not in line
    return line


def start(*arguments, **options):
    pipe = subprocess.PIPE
    options = {"stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe, "text": True} | options
    return subprocess.Popen([*GRICE, *map(str, arguments)], **options)


def finish(process):
    stdout, stderr = process.communicate(timeout=120)
    return process.returncode, stdout, stderr
