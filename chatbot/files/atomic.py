"""Replace a file all at once, so that an interruption leaves the old one or none."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_SUFFIX = ".partial"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch file, readable by its owner only, that becomes `target` if the block succeeds."""
    descriptor, name = tempfile.mkstemp(SCRATCH_SUFFIX, target.name + ".", target.parent)
    scratch = Path(name)
    os.close(descriptor)
    try:
        yield scratch
        with scratch.open("ab") as file:  # only now, since a library may have put another file in its place
            os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
