"""How slow work (a download, a conversion, reading a prompt) tells its caller where it stands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps. A total of zero means that the length is unknown. `detail` has the latest figures.

    A `warning` is shown at once, and stays when the work is over.
    """

    label: str
    done: int = 0
    total: int = 0
    detail: str = ""
    warning: str = ""


# A reporter may raise CancelledError to stop the work.
Reporter = Callable[[Progress], None]


def unreported(progress: Progress) -> None:
    """The reporter of a caller that shows no progress."""


def counting(label: str, items: Sequence[Item], report: Reporter) -> Iterator[Item]:
    for done, item in enumerate(items):
        report(Progress(label, done, len(items)))
        yield item
