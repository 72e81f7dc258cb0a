"""The ways to summarize, apart from their code so that the command line can list them at no cost."""

from enum import StrEnum


class Method(StrEnum):
    AUTO = "auto"
    EXTRACTIVE = "extractive"
    ABSTRACTIVE = "abstractive"
    OPINION = "opinion"
    MINUTES = "minutes"
    LEAD = "lead"
