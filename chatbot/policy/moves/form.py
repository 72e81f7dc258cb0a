"""Meet a form that the turn states: JSON, a list, a letter case, or its first or last words."""

from dataclasses import replace

from chatbot.messages import MoveName
from chatbot.policy.phrases import mentions, prompt
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.style import CloseQuote, EndWith, Restyle, UntilFence
from chatbot.policy.steps import Generate, made
from pragmatics.constraints.forms import JSON_ALONE, StatedForm, stated_forms
from pragmatics.text.sentences import count_words

FOLLOW_UP_WORDS = 5  # "as bullets, please" needs no verb
ANY_JSON = {"anyOf": [{"type": "object"}, {"type": "array"}]}
MARKS = {"quotes": '"', "bullets": "-", "numbered": "1."}
CASES = {"lower": str.lower, "upper": str.upper}


def forms_of(turn: TurnReading) -> dict[str, StatedForm]:
    wants_code = mentions("code", " ".join(turn.asks)) and not JSON_ALONE.search(turn.text)
    is_order = turn.asks or (turn.last_reply and count_words(turn.text) <= FOLLOW_UP_WORDS)
    return stated_forms(turn.spoken) if is_order and not wants_code else {}


def keep_form(turn: TurnReading, step: Generate) -> Generate | None:
    if not (forms := forms_of(turn)):
        return None
    rules = [*step.rules, *[Restyle(CASES[case]) for case in CASES if case in forms][:1]]
    if "json" in forms:
        step = replace(step, prefill="", hidden_prefill=prompt("json_prefill"), hint=prompt("json_hint"))
        step, rules = replace(step, schema=ANY_JSON, passages=()), [*rules, UntilFence()]
    else:
        prefill = (
            forms["begins"].words if "begins" in forms else next((MARKS[one] for one in MARKS if one in forms), "")
        )
        step = replace(step, prefill=prefill, hidden_prefill="") if prefill else step
        rules += [CloseQuote()] * (prefill == '"')
        rules += [Restyle(lambda text: text.replace(",", ""))] * ("no commas" in forms)
        rules += [EndWith(forms["ends"].words)] if "ends" in forms else []
    why = f"The turn said {' and '.join(f'“{form.phrase}”' for form in forms.values())}."
    return replace(step, rules=tuple(rules), moves=step.moves + made(MoveName.FORM, why))
