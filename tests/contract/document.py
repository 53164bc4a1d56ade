"""The OpenAPI document, and a check of real answers against it."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from jsonschema import Draft202012Validator

from tests.support.spec import spec_text

SPEC = json.loads(spec_text())
SCHEMAS = SPEC["components"]["schemas"]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    details: dict

    @property
    def body(self):
        return self.details.get("requestBody", {}).get("content", {}).get("application/json")

    @property
    def query(self):
        """The example of each parameter that it cannot do without."""
        needed = [each for each in self.details.get("parameters", ()) if each.get("required")]
        return {each["name"]: each["schema"]["example"] for each in needed}

    @property
    def replies(self):
        return {status: resolved(reply) for status, reply in self.details["responses"].items()}

    def serves(self, request):
        pattern = re.sub(r"{\w+}", "[^/]+", self.path)
        return request.method == self.method and re.fullmatch(pattern, urlsplit(request.url).path)


OPERATIONS = {
    details["operationId"]: Operation(method.upper(), path, details)
    for path, methods in SPEC["paths"].items()
    for method, details in methods.items()
    if method != "parameters"
}


def resolved(node):
    if "$ref" not in node:
        return node
    *_, section, name = node["$ref"].split("/")
    return SPEC["components"][section][name]


def within(schema):
    """A schema, and every one written inside it."""
    yield schema
    inner = [schema.get("items"), schema.get("additionalProperties"), *schema.get("oneOf", ())]
    for each in (*inner, *schema.get("properties", {}).values()):
        if isinstance(each, dict):
            yield from within(each)


# Answers may gain fields, so the spec leaves them open. Here, an undocumented field is a fault.
_CLOSED = {
    name: schema | {"additionalProperties": False} if "properties" in schema else schema
    for name, schema in SCHEMAS.items()
}


def require_fit(value, schema):
    Draft202012Validator(schema | {"components": {"schemas": _CLOSED}}).validate(value)


def require_documented(response, operation):
    """The status is listed for the operation, and the headers and body are as listed."""
    reply = operation.replies.get(str(response.status_code))
    assert reply, f"{response.status_code} is not listed for {operation.path}: {response.text}"
    assert all(header in response.headers for header in reply.get("headers", ()))
    if "content" not in reply:
        assert not response.content
        return
    media_type = response.headers["Content-Type"].partition(";")[0]
    body = response.json() if re.search(r"[/+]json$", media_type) else response.text
    require_fit(body, reply["content"][media_type]["schema"])
