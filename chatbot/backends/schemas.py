"""Check a JSON Schema, and a value against one. No reference is ever fetched."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from chatbot.errors import GriceError

Schema = Mapping[str, Any]


def _validator(schema: Schema) -> Any:
    import jsonschema  # slow to import, and few turns have a schema
    import regex
    from referencing import Registry

    def pattern(validator: Any, wanted: str, value: object, schema: Schema) -> Iterator[Any]:
        """With `regex`, which unlike `re` knows JavaScript's classes, such as \\p{L}."""
        if isinstance(value, str) and not regex.search(wanted, value):
            yield jsonschema.ValidationError(f"{value!r} does not match {wanted!r}")

    is_older = any(isinstance(part.get("items"), list) for part in _parts(schema))  # a tuple, before prefixItems
    kind = jsonschema.validators.validator_for(
        schema, jsonschema.Draft7Validator if is_older else jsonschema.Draft202012Validator
    )
    return jsonschema.validators.extend(kind, {"pattern": pattern})(schema, registry=Registry())


def check_schema(schema: Any, name: str) -> Schema:
    import regex
    from jsonschema import SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise GriceError(f'{name} is not a JSON Schema. Give an object, such as {{"type": "object"}}.')
    try:
        _validator(schema).check_schema(schema, format_checker=None)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for part in _parts(schema):
            if isinstance(part.get("$ref"), str):
                resolver.lookup(part["$ref"])
            if isinstance(part.get("pattern"), str):
                regex.compile(part["pattern"])
    except regex.error as error:
        raise GriceError(f"{name} has a pattern that is not valid: {error}. Correct it.") from error
    except SchemaError as error:
        raise GriceError(f"{name} is not a valid JSON Schema: {_worded(error)}. Correct it.") from error
    except Unresolvable as error:
        raise GriceError(f"{name} refers to {error.ref}, which it does not hold. Put that under $defs.") from error
    except RecursionError as error:
        raise GriceError(f"{name} is nested too deeply. Use $ref for what repeats.") from error
    return schema


def _parts(value: object) -> Iterator[dict[str, Any]]:
    yield from [value] if isinstance(value, dict) else []
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(inner)


def for_grammar(schema: Schema) -> Schema:
    """As llguidance is to read it, in either engine. llama.cpp would silently go without a grammar that it cannot make.

    A keyword that no grammar holds is left to validation. Free white space would let a stuck model write nothing else.
    """
    import llguidance

    tolerant = json.loads(json.dumps(schema)) | {"x-guidance": {"lenient": True, "whitespace_pattern": r"[ \n]{0,20}"}}

    def fault(schema: Schema) -> str:
        return llguidance.LLMatcher.validate_grammar(llguidance.LLMatcher.grammar_from_json_schema(json.dumps(schema)))

    for part in list(_parts(tolerant)):
        if isinstance(part.get("pattern"), str) and fault({"type": "string", "pattern": part["pattern"]}):
            del part["pattern"]  # such as one that looks ahead
    if why := fault(tolerant):
        raise GriceError(f"The reply cannot be held to this schema: {why.splitlines()[0][:200]}. Correct it.")
    return dict(tolerant)


def violation(schema: Schema, value: object) -> str:
    """Empty if the value is valid."""
    from jsonschema.exceptions import best_match

    return _worded(error) if (error := best_match(_validator(schema).iter_errors(value))) else ""


def _worded(error: Any) -> str:
    return textwrap.shorten(error.message, 200, placeholder="…") + f" (at {error.json_path})" * bool(error.path)


def read_json(text: str) -> Any:
    """Raises ValueError, also for NaN and Infinity, which Python would take."""
    value = json.loads(text)
    json.dumps(value, allow_nan=False)
    return value
