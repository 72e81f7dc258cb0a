"""Failures that a user can act on. Each message is one line: the cause, then the remedy."""

import errno
import re


class GriceError(Exception):
    """A failure whose message is fit to show as it is."""

    def __str__(self) -> str:
        return " ".join(super().__str__().split())


class MessageTooLongError(GriceError):
    """One message is more than the model can read, even with no history before it."""


class UnconvertibleError(GriceError):
    """The model may be sound, but only transformers can run it."""


class CancelledError(Exception):
    """Raised inside slow work once its caller has asked it to stop."""


def is_disk_full(error: Exception) -> bool:
    """Or too small for a file of that size. Libraries written in Rust give the system's number only in their text."""
    quoted = re.search(r"\(os error (\d+)\)", str(error))
    return (int(quoted[1]) if quoted else getattr(error, "errno", None)) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explain(error: Exception) -> str:
    """Put any failure into one line for the user."""
    if isinstance(error, GriceError):
        return str(error)
    if is_disk_full(error):
        return "The disk is full, or takes no file so large. Free some space and try again."
    if isinstance(error, OSError) and error.filename:
        return str(GriceError(f"{error.filename}: {error.strerror}. Check the path and its permissions."))
    return str(GriceError(f"Unexpected {type(error).__name__}: {error}"))
