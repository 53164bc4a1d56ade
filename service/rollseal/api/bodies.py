"""From a request's bytes to data that a schema has passed."""

import codecs
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from flask import Request
from marshmallow import EXCLUDE, Schema, ValidationError, missing
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType

from rollseal.errors import InvalidRequestError
from rollseal.rules.typed_data import unknown_field

JSON = "application/json"
MAX_BODY_BYTES = 2_000_000
MAX_BODY_VALUES = 100_000


def read_json(request: Request) -> object:
    if request.query_string and request.args:
        name = next(iter(request.args))[:40]
        raise InvalidRequestError(f"Send {name!r} in the body, not in the query.", field=name)
    if request.environ.get("CONTENT_TYPE") != JSON and request.mimetype != JSON:
        raise UnsupportedMediaType("Send JSON, with the header `Content-Type: application/json`.")
    body = request.get_data()
    if len(body) > MAX_BODY_VALUES and sum(map(body.count, b",[{")) > MAX_BODY_VALUES:
        raise too_large()
    return _decoded(body)


def _decoded(body: bytes) -> object:
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        raise InvalidRequestError("The body is nested far deeper than any request needs.") from None
    except UnicodeDecodeError:
        raise BadRequest("The body is not UTF-8.") from None
    except msgspec.DecodeError as error:
        if not body.strip():
            raise BadRequest("The body is empty. Send a JSON object, if only {}.") from None
        cause = str(error).removeprefix("JSON is malformed: ")
        raise BadRequest(f"The body is not valid JSON: {cause}.") from None


def load(schema: Schema, data: object) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise InvalidRequestError("Expected a JSON object.")
    for name in data:
        if name not in schema.load_fields:
            raise unknown_field(name, schema.load_fields)
    try:
        # With none missing that matter, `partial` only spares marshmallow visiting the others.
        partial = _required_or_defaulted(schema) <= data.keys()
        loaded: dict[str, Any] = schema.load(data, partial=partial, unknown=EXCLUDE)
    except ValidationError as error:
        field, messages = next(iter(error.messages_dict.items()))
        raise InvalidRequestError(f"{field}: {_first(messages)}", field=field) from None
    return loaded


@cache
def _required_or_defaulted(schema: Schema) -> set[str]:
    fields = schema.load_fields.items()
    return {name for name, field in fields if field.required or field.load_default is not missing}


def _first(messages: Any) -> str:
    if isinstance(messages, Mapping):
        return _first(next(iter(messages.values())))
    return str(messages[0])


def too_large(most_bytes: int = MAX_BODY_BYTES) -> RequestEntityTooLarge:
    return RequestEntityTooLarge(
        f"A body has at most {most_bytes:,} bytes and {MAX_BODY_VALUES:,} values."
    )
