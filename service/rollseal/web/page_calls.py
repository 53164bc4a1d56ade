"""Two things that only the page asks for. They are POSTs, to keep their text out of every log."""

from typing import Any

import msgspec
import segno
from flask import Blueprint, Response, current_app, request
from marshmallow import Schema, fields, validate

from rollseal.api.bodies import load, read_json
from rollseal.dice.notation import variables_in
from rollseal.errors import InvalidRequestError

# Names the app's extension that counts a request against its caller's rate limit.
CHARGE = "rollseal.charge"

routes = Blueprint("page_calls", __name__, url_prefix="/page")


class _QrBody(Schema):
    link = fields.Str(required=True, validate=validate.Length(1, 2000))


class _VariablesBody(Schema):
    notation = fields.Str(required=True)
    variables = fields.Dict(
        fields.Str(), fields.Str(), load_default=dict, validate=validate.Length(max=500)
    )


@routes.post("/qr")
def qr_code() -> Response:
    """Rows of modules, "1" for dark, with the margin that scanners need."""
    link = _body(_QrBody())["link"]
    try:
        # Trying all eight masks takes most of the time, and any suits a link of random text.
        code = segno.make_qr(link, mask=0)
    except segno.DataOverflowError:
        raise InvalidRequestError("This link is too long for a QR code.", field="link") from None
    return _json(["".join(map(str, row)) for row in code.matrix_iter()])


@routes.post("/variables")
def variables() -> Response:
    return _json(variables_in(**_body(_VariablesBody())))


def _body(schema: Schema) -> dict[str, Any]:
    current_app.extensions[CHARGE]()
    return load(schema, read_json(request))


def _json(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), mimetype="application/json")
