"""IFEval's instructions on length and form (Zhou et al. 2023), checked as its paper describes them.

This is not its own code, so figures from it cannot be compared with published ones.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from training.evaluation.cooperation.checks import is_json, sentences


def _relates(count: int, relation: str, number: int) -> bool:
    return count < number if relation == "less than" else count >= number


INSTRUCTIONS: dict[str, Callable[[Mapping[str, Any], str], bool]] = {
    "length_constraints:number_words": lambda given, reply: _relates(
        len(re.findall(r"\w+", reply)), given["relation"], given["num_words"]
    ),
    "length_constraints:number_sentences": lambda given, reply: _relates(
        len(sentences(reply)), given["relation"], given["num_sentences"]
    ),
    "length_constraints:number_paragraphs": lambda given, reply: (
        sum(bool(part.strip()) for part in reply.split("***")) == given["num_paragraphs"]
    ),
    "detectable_format:number_bullet_lists": lambda given, reply: (
        len(re.findall(r"(?m)^\s*(?:-|\*[^*])", reply)) == given["num_bullets"]
    ),
    "detectable_format:json_format": lambda given, reply: is_json(reply),
    "change_case:english_lowercase": lambda given, reply: reply.islower(),
    "change_case:english_capital": lambda given, reply: reply.isupper(),
    "punctuation:no_comma": lambda given, reply: "," not in reply,
    "startend:end_checker": lambda given, reply: (
        reply.strip().strip('"').lower().endswith(given["end_phrase"].strip().lower())
    ),
    "startend:quotation": lambda given, reply: bool(re.fullmatch(r'(?s)".+"', reply.strip())),
}
