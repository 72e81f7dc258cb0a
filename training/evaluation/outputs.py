"""Outputs that were made elsewhere, to be scored as they stand."""

from pathlib import Path

from chatbot.errors import GriceError
from chatbot.files.text import read_text
from training.data.rows import Row
from training.evaluation.trial import Trial

OUTPUT = ("output", "prediction", "hypothesis")


def rows_of(trial: Trial) -> list[Row]:
    """With `outputs`, that file and the data are plain text, with an output or a reference on each line."""
    if not trial.outputs:
        return trial.sample(trial.rows())
    outputs, references = _lines(trial.outputs), _lines(Path(trial.data))
    if len(outputs) != len(references):
        outputs, references = (list(filter(str.strip, lines)) for lines in (outputs, references))
    if len(outputs) != len(references):
        raise GriceError(
            f"{trial.outputs} has {len(outputs):,} lines and {trial.data} has {len(references):,}. "
            "Give one output and one reference a line."
        )
    pairs = enumerate(zip(outputs, references, strict=True), 1)
    rows = [
        Row({"id": line, "output": one, "reference": other}, f"{trial.data}, line {line}")
        for line, (one, other) in pairs
    ]
    return trial.sample([row for row in rows if row.find("output", "reference")])


def has_output(row: Row) -> bool:
    return any(name in row.fields for name in OUTPUT)


def texts_of(row: Row, *names: str) -> list[str]:
    """A field that is a text or a list of them."""
    value = row.find(*names)
    texts = value if isinstance(value, list) else [row.text(*names)]
    if not all(isinstance(text, str) for text in texts) or not any(map(str.strip, texts)):
        raise row.fault(f"its {names[0]} is empty, or is not text")
    return texts


def _lines(path: Path) -> list[str]:
    with path.expanduser().open("rb") as stream:
        return read_text(stream, str(path)).removesuffix("\n").split("\n")
