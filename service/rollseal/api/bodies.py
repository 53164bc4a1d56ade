"""From a request's bytes to data that a schema has passed."""

import codecs
from collections.abc import Mapping
from functools import cache
from typing import Any

import gevent
import msgspec
from flask import Request
from marshmallow import EXCLUDE, Schema, ValidationError, missing
from werkzeug.exceptions import (
    BadRequest,
    RequestEntityTooLarge,
    RequestTimeout,
    UnsupportedMediaType,
)

from rollseal.errors import InvalidRequestError
from rollseal.rules.typed_data import unknown_field

MAX_BODY_BYTES = 2_000_000
MAX_BODY_VALUES = 100_000
BODY_SECONDS = 20


def read_json(request: Request) -> object:
    environ = request.environ
    if environ.get("QUERY_STRING") and request.args:
        name = next(iter(request.args))[:40]
        raise InvalidRequestError(f"Send {name!r} in the body, not in the query.", field=name)
    media_type = environ.get("CONTENT_TYPE", "").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise UnsupportedMediaType("Send JSON, with the header `Content-Type: application/json`.")
    if int(environ.get("CONTENT_LENGTH") or 0) > MAX_BODY_BYTES:
        raise _too_large()
    try:
        with gevent.Timeout(BODY_SECONDS, TimeoutError):
            body = request.stream.read(MAX_BODY_BYTES + 1)
    except TimeoutError:
        raise RequestTimeout(f"The body must arrive within {BODY_SECONDS} s.") from None
    except OSError:
        raise BadRequest("The body was cut short, or its chunks are malformed.") from None
    if len(body) > MAX_BODY_VALUES and (
        len(body) > MAX_BODY_BYTES or sum(map(body.count, b",[{")) > MAX_BODY_VALUES
    ):
        raise _too_large()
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


def _too_large() -> RequestEntityTooLarge:
    return RequestEntityTooLarge(
        f"A body has at most {MAX_BODY_BYTES:,} bytes and {MAX_BODY_VALUES:,} values."
    )
