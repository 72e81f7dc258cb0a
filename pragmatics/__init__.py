"""What a turn does and how well a reply cooperates. Imports nothing else of Grice.

The names below are the public ones; docs/pragmatics.md shows them in use. Models load on first use.
"""

import os

# The Hugging Face libraries report usage unless told otherwise, and read these once, on import.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_UPDATE_DOWNLOAD_COUNTS="0", DISABLE_SAFETENSORS_CONVERSION="1")
# After the glance at a turn, NumPy's idle threads spin on the cores that its reply needs: for 2^24 cycles, not 2^28.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "24")

from pragmatics.analyzer import Analyzer
from pragmatics.dialogue import Role, Utterance
from pragmatics.results import (
    Answer,
    Deixis,
    DeixisKind,
    DialogueAct,
    Finding,
    Form,
    Implicature,
    Information,
    Intent,
    Maxim,
    Maxims,
    Presupposition,
    Scalar,
    Sentence,
    Span,
    Tone,
    Turn,
)

__all__ = [
    "Analyzer",
    "Answer",
    "Deixis",
    "DeixisKind",
    "DialogueAct",
    "Finding",
    "Form",
    "Implicature",
    "Information",
    "Intent",
    "Maxim",
    "Maxims",
    "Presupposition",
    "Role",
    "Scalar",
    "Sentence",
    "Span",
    "Tone",
    "Turn",
    "Utterance",
]
