"""Registers the routes, and builds the OpenAPI document from them."""

import inspect
import json
from functools import cache
from typing import Any

import flask_smorest
import msgspec
from apispec import BasePlugin
from apispec.ext.marshmallow import MarshmallowPlugin
from flask import Flask
from marshmallow import Schema, fields

from rollseal import __version__
from rollseal.api import problems, routes, schemas
from rollseal.api.application import JsonResponse
from rollseal.api.call import IDEMPOTENCY_KEY
from rollseal.api.fields import Read, ref
from rollseal.api.routes import BLUEPRINTS
from rollseal.api.shapes import components, nullable
from rollseal.dice.stream import Stream
from rollseal.errors import InvalidRequestError
from rollseal.rules.options import Options
from rollseal.rules.orders import order_character, order_dice

_PROBLEMS = {
    400: "The body is not JSON.",
    401: "A token or API key is missing.",
    403: "The token, nonce or role is wrong.",
    404: "There is no such thing, or it has expired.",
    408: "The body took too long to arrive.",
    409: "A follow-up, a name or the attempts are used up.",
    410: "The ticket has expired.",
    413: "The body is too large.",
    415: "The body is not `application/json`.",
    422: "A field is wrong, or against a table's lock.",
    429: "The rate limit is reached.",
    503: "The store is unavailable. Retry with the same Idempotency-Key.",
}
_DOCUMENT = {
    "info": {
        "description": "Dice and character attributes for role-playing games. Every roll can be "
        "replayed from its seed, and comes with a signed receipt that stock JWT libraries verify."
    },
    "servers": [{"url": "/"}],
    "security": [{}, {"TableToken": []}, {"ApiKey": []}],
}


class Api(flask_smorest.Api):  # type: ignore[misc]
    """Its errors are problem+json, which app.py's handlers send."""

    DEFAULT_ERROR_RESPONSE_NAME = "Problem"


class _MembersOnly(BasePlugin):
    """Credentials are optional, except under a table's own path."""

    def operation_helper(self, path: str | None = None, operations: Any = None, **_: Any) -> None:
        if path and path.startswith("/v1/tables/"):
            for operation in operations.values():
                operation["security"] = [{"TableToken": []}]


def add_api(app: Flask) -> Api:
    app.config.update(
        API_TITLE="Rollseal",
        API_VERSION=__version__,
        OPENAPI_VERSION="3.1.0",
        API_SPEC_OPTIONS=_DOCUMENT,
    )
    # Our schemas are named below. Left to itself, it would also list flask-smorest's unused ones.
    marshmallow = MarshmallowPlugin(schema_name_resolver=lambda _: "")
    api = Api(
        app, spec_kwargs={"marshmallow_plugin": marshmallow, "extra_plugins": [_MembersOnly()]}
    )
    api.ma_plugin.converter.add_attribute_function(_describe_field)
    _add_schemas(api.spec.components)
    _add_shared_parts(api.spec.components)
    for blueprint in BLUEPRINTS:
        api.register_blueprint(blueprint)
    # flask-smorest's own route encodes it for every caller, which takes as long as 15 rolls.
    document = cache(lambda: json.dumps(api.spec.to_dict(), indent=2).encode())
    app.add_url_rule("/openapi.json", "openapi", lambda: JsonResponse(document(), 200))
    return api


def _describe_field(_: object, field: fields.Field[Any], ret: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(field, Read):
        return {}
    ret.pop("type", None)
    schema = ref(_name_of(type(field))) if _is_map(type(field)) else field.json_schema
    return nullable(schema) if field.allow_none else schema


def _is_map(field: type[Read]) -> bool:
    """A map gets a name of its own, as in shapes.py."""
    return bool(getattr(field, "json_schema", {}).get("type") == "object")


def _name_of(field: type[Read]) -> str:
    return field.__name__.lstrip("_")


def _add_schemas(spec: Any) -> None:
    replies = [reply for blueprint in BLUEPRINTS for reply in blueprint.reply_shapes]
    named = components(*replies, Options, problems.Problem)
    examples = {
        "RollResult": order_dice("4d6kh3").roll(Stream("42")),
        "CharacterResult": order_character().roll(Stream("low-14")),
        "Problem": problems.problem_of(
            InvalidRequestError("hidden: Expected true or false.", field="hidden")
        ),
    }
    for name, example in examples.items():
        named[name]["examples"] = [msgspec.json.decode(msgspec.json.encode(example))]
    for name, schema in sorted(named.items()):
        spec.schema(name, schema)
    declared = dict(vars(schemas))
    for _, module in inspect.getmembers(routes, inspect.ismodule):
        declared |= vars(module)
    for name, body in declared.items():
        if isinstance(body, type) and issubclass(body, Schema) and _is_body(name, body):
            spec.schema(name, {"description": inspect.getdoc(body)}, schema=body)
        elif isinstance(body, schemas.DiceOrCharacter):
            spec.schema(body.name, body.definition)
        elif isinstance(body, type) and issubclass(body, Read) and _is_map(body):
            description = {"description": f"{_name_of(body)}, each under its name."}
            spec.schema(_name_of(body), description | body.json_schema)


def _is_body(name: str, schema: type[Schema]) -> bool:
    return schema is not Schema and not name.startswith("_") and not name.endswith("Query")


def _problem_response(description: str) -> dict[str, Any]:
    return {
        "description": description,
        "content": {problems.MEDIA_TYPE: {"schema": ref("Problem")}},
    }


def _add_shared_parts(spec: Any) -> None:
    spec.header("Location", {"description": "Where to read it.", "schema": {"type": "string"}})
    spec.header("Retry-After", {"description": "Seconds to wait.", "schema": {"type": "integer"}})
    spec.response("Problem", _problem_response("Any other error."))
    for status, description in _PROBLEMS.items():
        response = _problem_response(description)
        if status in (429, 503):
            response["headers"] = {"Retry-After": "Retry-After"}
        spec.response(f"Problem{status}", response)
    idempotency_key = {
        "name": "Idempotency-Key",
        "description": "A random UUID. For a day, the same body gets the first answer again.",
        "schema": {"type": "string", "pattern": f"^{IDEMPOTENCY_KEY.pattern}$"},
    }
    spec.parameter("IdempotencyKey", "header", idempotency_key)
    table_token = {"type": "http", "scheme": "bearer", "description": "A token of the table."}
    spec.security_scheme("TableToken", table_token)
    api_key = {"type": "apiKey", "in": "header", "name": "X-API-Key"}
    spec.security_scheme("ApiKey", api_key | {"description": "Where the operator asks for one."})
